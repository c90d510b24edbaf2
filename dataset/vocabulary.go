package dataset

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/vocab"
)

const (
	// VocabularyName lists the words of token rows that have no vectors, as a JSON string on each row's line.
	VocabularyName = "vocabulary.jsonl"
	// TokenRowsOption makes a job without vectors write that.
	TokenRowsOption = "token-rows"
	// FoundLabelsName is such a list too, which a first pass leaves for the process that started it.
	FoundLabelsName = ".labels"
)

// WriteList commits a list of strings in a folder that is not finished.
func WriteList(ctx context.Context, folder, name string, list []string) error {
	return commitUnfinished(ctx, folder, name, func(w io.Writer) (err error) {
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
		return nil, fmt.Errorf("%w; %s", err, restoreShard)
	}
	for line := range bytes.Lines(file) {
		text, err := jsontext.AppendUnquote(nil, bytes.TrimSpace(line))
		if err != nil {
			return nil, fmt.Errorf("%s: line %d is not a JSON string; %s", path, len(list)+1, restoreShard)
		}
		list = append(list, string(text))
	}
	return list, nil
}

// A Vocabulary gives words their rows. It may be shared between goroutines.
type Vocabulary struct{ words *vocab.StringStore }

// ReadVocabulary reads that of a folder.
func ReadVocabulary(ctx context.Context, folder string) (*Vocabulary, error) {
	list, err := ReadList(ctx, folder, VocabularyName)
	v := &Vocabulary{vocab.NewStringStore()}
	for row, word := range list {
		if int(v.words.Add(word)) != row+1 {
			return nil, fmt.Errorf("%s: line %d is empty or repeats a word; %s", storage.Join(folder, VocabularyName), row+1, restoreShard)
		}
	}
	return v, err
}

// Attach returns a tokenized batch with each word's row, and vectors of no dimensions.
func (v *Vocabulary) Attach(batch *document.Batch) (*document.Batch, error) {
	if err := batch.CheckTokens(); err != nil {
		return nil, err
	}
	rows, lexemes := v.words.Lexemes().Len()-1, batch.Tokens().Lexemes
	matches := make([]document.WordMatch, lexemes.Len())
	for i, index := range v.words.IndexAll(lexemes) {
		if matches[i].Row = int32(rows); index != 0 {
			matches[i] = document.WordMatch{Row: int32(index - 1), Known: true}
		}
	}
	return batch.WithVectors(&document.Vectors{Layout: document.VectorLayout{Rows: rows, TokenRows: true}, Words: matches}), nil
}

// describeVocabulary returns nil unless the folder's token rows are those of a vocabulary.
func (m *Manifest) describeVocabulary(ctx context.Context, folder string) (*File, error) {
	if m.Vectors == nil || m.Vectors.Width > 0 {
		return nil, nil
	}
	file, err := storage.ReadFile(ctx, storage.Join(folder, VocabularyName))
	return &File{VocabularyName, int64(len(file)), formatChecksum(crc32.ChecksumIEEE(file))}, err
}

func (m *Manifest) checkVocabulary(ctx context.Context, folder string) (err error) {
	if m.Vocabulary != nil {
		_, err = openListed(ctx, folder, File{VocabularyName, m.Vocabulary.Bytes, m.Vocabulary.Checksum})
	}
	return err
}

var errOwnRows = errors.New("its token rows are those of a vocabulary, which a merge cannot keep; run it as the --input of a job, with --token-rows if you want them")
