package transforms

import (
	"context"
	"fmt"
	"sync"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/layout"
)

// A folderCodebook is the codebook of the folder that a DoFn writes to. It is read once, for the first pack.
type folderCodebook struct {
	mu     sync.Mutex
	packer *huffman.Packer
}

// check fails if a piece is a pack that could not be read in the folder, because it has another codebook.
func (c *folderCodebook) check(ctx context.Context, folder []byte, piece Piece) error {
	if piece.contents.DocBin != nil || piece.Len() == 0 {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	pack, err := huffman.Load(piece.contents.Pack)
	if err == nil && c.packer == nil {
		c.packer, _, err = dataset.ReadCodebook(ctx, dataset.CodebookPath(string(folder)))
	}
	if err == nil {
		err = layout.CheckCodebook(pack, c.packer, string(folder))
	}
	if err != nil {
		return fmt.Errorf("%s: a pack cannot be written here: %w", folder, err)
	}
	return nil
}
