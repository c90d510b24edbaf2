package layout

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/corpuspack/corpuspack/internal/storage"
)

// WriteList commits a list of strings in a folder that is not finished.
func WriteList(ctx context.Context, folder, name string, list []string) error {
	return CommitUnfinished(ctx, folder, name, func(w io.Writer) (err error) {
		out := bufio.NewWriter(w) // it keeps its first error
		var line []byte
		for _, text := range list {
			if line, err = jsontext.AppendQuote(line[:0], text); err != nil {
				return err
			}
			_, _ = out.Write(append(line, '\n'))
		}
		return out.Flush()
	})
}

// ReadList returns what [WriteList] has written.
func ReadList(ctx context.Context, folder, name string) (list []string, _ error) {
	path := storage.Join(folder, name)
	file, err := storage.ReadFile(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, RestoreFile)
	}
	for line := range bytes.Lines(file) {
		text, err := jsontext.AppendUnquote(nil, bytes.TrimSpace(line))
		if err != nil {
			return nil, fmt.Errorf("%s: line %d is not a JSON string; %s", path, len(list)+1, RestoreFile)
		}
		list = append(list, string(text))
	}
	return list, nil
}
