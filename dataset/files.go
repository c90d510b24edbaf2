package dataset

import (
	"bytes"
	"context"

	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
)

// SkippedName is the file that lists what a job has skipped, as JSON Lines of [document.Skip].
const SkippedName = layout.SkippedName

// CodebookPath returns where a folder of packs keeps its codebook.
func CodebookPath(folder string) string { return format.CodebookPath(folder) }

// ReadCodebook returns the packer of a codebook, and the bytes of its file. The path may also be that of a pack that carries one.
// The packer may be shared with other callers.
func ReadCodebook(ctx context.Context, path string) (*huffman.Packer, []byte, error) {
	codebook, err := format.ReadCodebook(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	return codebook.Packer, bytes.Clone(codebook.File), nil
}

// WriteCodebook commits the codebook of a folder that is not finished.
func WriteCodebook(ctx context.Context, folder string, codebook []byte) error {
	return layout.CommitUnfinished(ctx, folder, layout.CodebookName, layout.Writing(bytes.NewReader(codebook)))
}

// VocabularyName is the file that lists the words of token rows that have no vectors, as a JSON string on each row's line.
const VocabularyName = layout.VocabularyName

// ReadVocabulary returns the words of a folder's token rows, by row. Only a folder that has token rows and no vectors has them.
func ReadVocabulary(ctx context.Context, folder string) ([]string, error) {
	return layout.ReadList(ctx, folder, VocabularyName)
}

// WriteVocabulary commits the vocabulary of a folder that is not finished. No word may be empty or repeated.
func WriteVocabulary(ctx context.Context, folder string, words []string) error {
	return layout.WriteList(ctx, folder, VocabularyName, words)
}
