package dataset

import (
	"context"
	"errors"
	"hash/crc32"

	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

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

// describeVocabulary returns nil unless the folder's token rows are those of a vocabulary.
func (m *Manifest) describeVocabulary(ctx context.Context, folder string) (*File, error) {
	if m.Vectors == nil || m.Vectors.Width > 0 {
		return nil, nil
	}
	file, err := storage.ReadFile(ctx, storage.Join(folder, VocabularyName))
	return &File{VocabularyName, int64(len(file)), layout.FormatChecksum(crc32.ChecksumIEEE(file))}, err
}

func (m *Manifest) checkVocabulary(ctx context.Context, folder string) (err error) {
	if m.Vocabulary != nil {
		_, err = openListed(ctx, folder, File{VocabularyName, m.Vocabulary.Bytes, m.Vocabulary.Checksum})
	}
	return err
}

var errOwnRows = errors.New("its token rows are those of a vocabulary, which a merge cannot keep; run it as the --input of a job, with --token-rows if you want them")
