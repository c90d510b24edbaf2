package read

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A List is a file of JSON Lines beside the manifest, with a line for each thing that the job has left out.
// A folder has it only if it has any. It may have more lines than the manifest counts, from an append that did not finish.
type List struct {
	Name string
	// Lines returns how many lines a manifest counts.
	Lines func(*manifest.Manifest) int64
	// remedy ends the message for a list that is missing or cut short.
	remedy string
}

// The lists of skipped records and of dropped documents.
var (
	Skips = List{layout.SkippedName, func(m *manifest.Manifest) int64 { return m.Skipped }, "restore the list of what was skipped"}
	Drops = List{layout.DroppedName, func(m *manifest.Manifest) int64 { return m.Drops.Total() }, "restore the list of what was dropped"}
)

// CopyTo writes as many lines of a folder's list as its manifest counts.
func (l List) CopyTo(ctx context.Context, w io.Writer, folder string, m *manifest.Manifest) error {
	if l.Lines(m) == 0 {
		return nil
	}
	path := storage.Join(folder, l.Name)
	file, _, err := storage.Open(ctx, path)
	if err != nil {
		return fmt.Errorf("%w; %s", err, l.remedy)
	}
	defer func() { _ = file.Close() }()
	if _, err = CopyLines(w, bufio.NewReader(file), l.Lines(m)); errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: it lacks some of the %d lines that the manifest counts; %s", path, l.Lines(m), l.remedy)
	}
	return err
}

// Entries yields the lines of a dataset's list. An error ends the sequence.
func Entries[T any](ctx context.Context, d *Dataset, l List) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if d.Manifest == nil || l.Lines(d.Manifest) == 0 {
			return
		}
		var none T
		path := storage.Join(d.Path, l.Name)
		file, _, err := storage.Open(ctx, path)
		if err != nil {
			yield(none, fmt.Errorf("%w; %s", err, l.remedy))
			return
		}
		defer func() { _ = file.Close() }()
		decoder := json.NewDecoder(bufio.NewReader(file))
		for number := range l.Lines(d.Manifest) {
			var line T
			if err := decoder.Decode(&line); errors.Is(err, io.EOF) {
				yield(none, fmt.Errorf("%s: it has %d lines, and the manifest says %d; %s", path, number, l.Lines(d.Manifest), l.remedy))
				return
			} else if err != nil {
				yield(none, fmt.Errorf("%s: line %d: %w; %s", path, number+1, err, l.remedy))
				return
			}
			if !yield(line, nil) {
				return
			}
		}
	}
}

// CopyLines copies so many lines, and returns their size.
func CopyLines(w io.Writer, lines *bufio.Reader, count int64) (size int64, err error) {
	for ; count > 0 && err == nil; count-- {
		var line []byte
		if line, err = lines.ReadBytes('\n'); err == nil {
			_, err = w.Write(line)
		}
		size += int64(len(line))
	}
	return size, err
}
