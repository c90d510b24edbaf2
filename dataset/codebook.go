package dataset

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// CodebookPath returns where a folder of packs keeps its codebook.
func CodebookPath(folder string) string { return layout.CodebookPath(folder) }

// lastPacker saves the many shards and steps that use one codebook from each building its tables.
var lastPacker struct {
	sync.Mutex
	*huffman.Packer
}

// ReadCodebook returns the packer of a codebook, and the bytes of its file. The path may also be that of a pack that carries one.
// The packer may be shared with other callers.
func ReadCodebook(ctx context.Context, path string) (*huffman.Packer, []byte, error) {
	file, err := storage.ReadFile(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fmt.Errorf("%w; packs need the file named codebook that was written with them", err)
	} else if err != nil {
		return nil, nil, err
	}
	if pack, err := huffman.Load(file); err == nil && pack.Codebook() != nil {
		file = bytes.Clone(pack.Codebook())
	}
	packer, err := sharedPacker(file)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return packer, file, nil
}

func sharedPacker(codebook []byte) (_ *huffman.Packer, err error) {
	lastPacker.Lock()
	defer lastPacker.Unlock()
	if lastPacker.Packer == nil || lastPacker.Fingerprint() != huffman.FingerprintOf(codebook) {
		lastPacker.Packer, err = huffman.NewPacker(codebook)
	}
	return lastPacker.Packer, err
}

// A codebookFile is a codebook as it was when it was read.
type codebookFile struct {
	path   string
	info   storage.Info
	packer *huffman.Packer
}

var lastInputCodebook atomic.Pointer[codebookFile]

// findPacker saves a job from reading a folder's codebook again for each pack of its input, which it opens one by one.
func (s *openShard) findPacker(ctx context.Context) (*huffman.Packer, error) {
	if openedAlone := s.listed != nil && s.manifest == nil; !openedAlone {
		packer, _, err := s.readCodebook(ctx)
		return packer, err
	}
	path := CodebookPath(storage.Parent(s.path))
	info, err := storage.Stat(ctx, path)
	if last := lastInputCodebook.Load(); err == nil && last != nil && last.path == path && last.info == info && last.packer.Fingerprint() == s.pack.Fingerprint() {
		return last.packer, nil
	}
	packer, _, err := s.readCodebook(ctx)
	if err == nil {
		lastInputCodebook.Store(&codebookFile{path, info, packer})
	}
	return packer, err
}

// WriteCodebook commits the codebook of a folder that is not finished.
func WriteCodebook(ctx context.Context, folder string, codebook []byte) error {
	return layout.CommitUnfinished(ctx, folder, layout.CodebookName, layout.Writing(bytes.NewReader(codebook)))
}

// checkCodebook fails unless a folder of packs has the codebook that its manifest names.
func (m *Manifest) checkCodebook(ctx context.Context, folder string) error {
	if m.Format != Pack || m.Parts != nil {
		return nil
	}
	packer, _, err := ReadCodebook(ctx, CodebookPath(folder))
	if listed := m.Fingerprints["codebook"]; err == nil && packer.Fingerprint().String() != listed {
		return fmt.Errorf("%s: this is the codebook %v, and the manifest names %s; put the codebook that was written with the packs there", CodebookPath(folder), packer.Fingerprint(), listed)
	}
	return err
}
