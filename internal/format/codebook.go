package format

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// CodebookName is the name of a folder's codebook.
const CodebookName = "codebook"

// CodebookPath returns where a folder keeps its codebook.
func CodebookPath(folder string) string { return storage.Join(folder, CodebookName) }

// A Codebook is the code that all the shards of a folder share. It never changes.
type Codebook struct {
	File   []byte
	Packer *huffman.Packer
}

// Fingerprint tells codebooks apart. It is "" for nil.
func (c *Codebook) Fingerprint() string {
	if c == nil {
		return ""
	}
	return c.Packer.Fingerprint().String()
}

// lastParsed saves the many shards and steps that use one codebook from each building its tables.
var lastParsed struct {
	sync.Mutex
	codebook *Codebook
}

// ParseCodebook returns the codebook in a file. It does not keep the bytes.
func ParseCodebook(file []byte) (*Codebook, error) {
	lastParsed.Lock()
	defer lastParsed.Unlock()
	if lastParsed.codebook == nil || !bytes.Equal(lastParsed.codebook.File, file) {
		file = bytes.Clone(file)
		packer, err := huffman.NewPacker(file)
		if err != nil {
			return nil, err
		}
		lastParsed.codebook = &Codebook{file, packer}
	}
	return lastParsed.codebook, nil
}

// ReadCodebook reads a codebook's file, or a pack that carries one.
func ReadCodebook(ctx context.Context, path string) (*Codebook, error) {
	file, err := storage.ReadFile(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; packs need the file named codebook that was written with them", err)
	} else if err != nil {
		return nil, err
	}
	if pack, err := huffman.Load(file); err == nil && pack.Codebook() != nil {
		file = pack.Codebook()
	}
	codebook, err := ParseCodebook(file)
	if err != nil {
		return nil, &storage.Error{Path: path, Err: err}
	}
	return codebook, nil
}

// A foundCodebook is a folder's codebook as it was when it was read.
type foundCodebook struct {
	*Codebook
	path string
	info storage.Info
}

// lastFound saves reading a folder's codebook again for each of its shards.
var lastFound atomic.Pointer[foundCodebook]

// FindCodebook returns a folder's codebook, if it has the fingerprint that a shard names.
func FindCodebook(ctx context.Context, folder, fingerprint string) (*Codebook, error) {
	path := CodebookPath(folder)
	info, err := storage.Stat(ctx, path)
	last := lastFound.Load()
	if err == nil && last != nil && last.path == path && last.info == info && last.Fingerprint() == fingerprint {
		return last.Codebook, nil
	}
	codebook, err := ReadCodebook(ctx, path)
	if err != nil {
		return nil, err
	}
	if codebook.Fingerprint() != fingerprint {
		return nil, fmt.Errorf("its header names the codebook %s, and %s is %s; put the codebook that was written with it there", fingerprint, path, codebook.Fingerprint())
	}
	lastFound.Store(&foundCodebook{codebook, path, info})
	return codebook, nil
}
