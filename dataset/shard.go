package dataset

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"iter"
	"path/filepath"
	"strings"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// An openShard is a shard mapped into memory.
type openShard struct {
	path    string
	listed  *Shard // its entry in the manifest, if there is one
	data    []byte
	release func() error

	// These are nil for a DocBin.
	pack   *huffman.File
	packer *huffman.Packer
}

// open maps shard i. Of a pack it reads the header and the indexes, and of a DocBin nothing.
func (d *Dataset) open(ctx context.Context, i int) (s *openShard, err error) {
	s, folder := &openShard{path: d.path}, storage.Parent(d.path)
	if d.manifest != nil {
		s.listed, folder = &d.manifest.Shards[i], d.path
		s.path = storage.Join(folder, s.listed.Name)
	}
	if s.data, s.release, err = storage.Map(ctx, s.path); err != nil {
		return nil, fmt.Errorf("%w; %s", err, restoreShard)
	}
	if err := s.load(ctx, d, folder); err != nil {
		_ = s.release()
		return nil, err
	}
	return s, nil
}

func (s *openShard) load(ctx context.Context, d *Dataset, folder string) (err error) {
	if strings.HasSuffix(s.path, extensions[Pack]) || bytes.HasPrefix(s.data, []byte(huffman.Magic)) {
		if s.pack, err = huffman.Load(s.data); err != nil {
			return s.blame(err)
		}
		if s.packer, err = d.packer(ctx, folder); err != nil {
			return err
		}
		if err := checkCodebook(s.pack, s.packer, folder); err != nil {
			return s.blame(err)
		}
	}
	if s.listed != nil && !s.looksListed() {
		return fmt.Errorf("%s: the shard is not the one of %d bytes and %d documents that the manifest lists; %s", s.path, s.listed.Bytes, s.listed.Documents, restoreShard)
	}
	return nil
}

// looksListed compares with the manifest all that is known without reading the shard.
func (s *openShard) looksListed() bool {
	return int64(len(s.data)) == s.listed.Bytes && (s.pack == nil || describePack(s.pack).sameCounts(*s.listed))
}

func (s *openShard) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s.path, err)
}

func (s *openShard) checksum() string { return formatChecksum(crc32.ChecksumIEEE(s.data)) }

// checkListed compares the whole file with the manifest's checksum.
func (s *openShard) checkListed() error {
	if s.listed == nil {
		return nil
	}
	sum := s.checksum()
	if sum == s.listed.Checksum {
		return nil
	}
	if s.pack != nil {
		if err := s.pack.Verify(s.packer); err != nil {
			return s.blame(err) // it knows the place
		}
	}
	return fmt.Errorf("%s: the shard has the checksum %s, and the manifest says %s; %s", s.path, sum, s.listed.Checksum, restoreShard)
}

func (s *openShard) batches() iter.Seq2[*document.Batch, error] {
	if s.pack != nil {
		return s.pack.Batches(s.packer)
	}
	return binder.Read(bytes.NewReader(s.data), int64(len(s.data)))
}

func describePack(file *huffman.File) Shard {
	tokens, textBytes := file.Totals()
	return Shard{Documents: int64(file.Len()), Tokens: tokens, TextBytes: textBytes}
}

// describe returns the entry that a manifest should have for the shard. For a DocBin it reads every document.
func (s *openShard) describe() (shard Shard, err error) {
	if s.pack != nil {
		shard = describePack(s.pack)
	} else {
		for batch, err := range s.batches() {
			if err != nil {
				return shard, s.blame(err)
			}
			shard.Documents += int64(batch.Len())
			shard.Tokens += int64(len(batch.Tokens().Words))
			shard.TextBytes += int64(batch.TextBytes())
		}
	}
	shard.Name, shard.Bytes, shard.Checksum = filepath.Base(s.path), int64(len(s.data)), s.checksum()
	return shard, nil
}
