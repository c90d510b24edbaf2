package transforms

import (
	"context"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/vocab"
)

func init() { RegisterStep(RowOptions{}) }

// AttachRows turns a tokenized PCollection<*document.Batch> into the same batches with each token's row in the
// vocabulary of a folder, which [Write] stores beside each shard. The vocabulary must exist when the pipeline starts.
func AttachRows(s beam.Scope, folder string, batches beam.PCollection, options ...Option) beam.PCollection {
	return applyStep(s, RowOptions{folder}, batches, options)
}

// RowOptions are [AttachRows] as a [Step].
type RowOptions struct{ Folder string }

// Name returns "attach-rows".
func (RowOptions) Name() string { return "attach-rows" }

// NeedsTokens returns true.
func (RowOptions) NeedsTokens() bool { return true }

// Identity records only that there are rows, since the vocabulary is a file of the folder itself.
func (RowOptions) Identity(context.Context) (dataset.Settings, error) {
	return dataset.Settings{Options: map[string]any{layout.TokenRowsOption: true}}, nil
}

// Prepare loads the vocabulary.
func (r RowOptions) Prepare(ctx context.Context) (Prepared, error) {
	list, err := dataset.ReadVocabulary(ctx, r.Folder)
	if err != nil {
		return Prepared{}, err
	}
	words := vocab.NewStringStore()
	for row, word := range list {
		if int(words.Add(word)) != row+1 {
			return Prepared{}, fmt.Errorf("%s: line %d is empty or repeats a word; %s", storage.Join(r.Folder, dataset.VocabularyName), row+1, layout.RestoreFile)
		}
	}
	return Prepared{Apply: func(batch *document.Batch) (*document.Batch, error) { return withRows(batch, words) }}, nil
}

// withRows returns a tokenized batch with each word's row, and vectors of no dimensions.
func withRows(batch *document.Batch, words *vocab.StringStore) (*document.Batch, error) {
	if err := batch.CheckTokens(); err != nil {
		return nil, err
	}
	rows, lexemes := words.Lexemes().Len()-1, batch.Tokens().Lexemes
	matches := make([]document.WordMatch, lexemes.Len())
	for i, index := range words.IndexAll(lexemes) {
		matches[i].Row = int32(rows)
		if index != 0 {
			matches[i] = document.WordMatch{Row: int32(index - 1), Known: true}
		}
	}
	return batch.WithVectors(&document.Vectors{Layout: document.VectorLayout{Rows: rows, TokenRows: true}, Words: matches}), nil
}
