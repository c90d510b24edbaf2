package dataset

import (
	"bytes"
	"context"
	"fmt"

	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
)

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

// checkCodebook fails unless a folder of packs has the codebook that its manifest names.
func (m *Manifest) checkCodebook(ctx context.Context, folder string) error {
	if !m.hasCodebook() {
		return nil
	}
	codebook, err := format.ReadCodebook(ctx, CodebookPath(folder))
	if listed := m.Fingerprints["codebook"]; err == nil && codebook.Fingerprint() != listed {
		return fmt.Errorf("%s: this is the codebook %v, and the manifest names %s; put the codebook that was written with the packs there", CodebookPath(folder), codebook.Fingerprint(), listed)
	}
	return err
}
