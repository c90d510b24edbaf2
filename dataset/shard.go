package dataset

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"path/filepath"
	"strings"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// An openShard is a shard that is ready to be read. A local pack is usually mapped into memory.
type openShard struct {
	shardFile
	file    *io.SectionReader // it outlasts release
	release func() error
	far     bool // each read is a request
	access  access

	// These are nil for a DocBin.
	pack   *huffman.File
	packer *huffman.Packer
}

// An access is the order in which a shard will be read.
type access int

const (
	readInOrder access = iota
	readAtRandom
)

// maxMappedBytes is the largest pack that is mapped in order to be read through, since all of it then counts as the process's memory.
const maxMappedBytes = 64 << 20

// open reads the header and the indexes of a pack, and next to nothing of a DocBin.
func (d *Dataset) open(ctx context.Context, file shardFile) (*openShard, error) {
	return d.openFor(ctx, file, readInOrder)
}

func (d *Dataset) openFor(ctx context.Context, file shardFile, how access) (s *openShard, err error) {
	s = &openShard{shardFile: file, access: how, release: func() error { return nil }, far: storage.IsRemote(file.path)}
	if s.file, err = storage.Ranges(ctx, s.path); err != nil {
		return nil, fmt.Errorf("%w; %s", err, layout.RestoreFile)
	}
	if err := s.load(ctx, d); err != nil {
		_ = s.release()
		return nil, err
	}
	return s, nil
}

func (s *openShard) isPack() bool {
	if formatOf(s.path) == Pack {
		return true
	}
	magic := make([]byte, len(huffman.Magic))
	_, _ = s.file.ReadAt(magic, 0) // any fault comes again
	return string(magic) == huffman.Magic
}

func (s *openShard) openPack(ctx context.Context) (*huffman.File, error) {
	if s.far {
		return huffman.Open(s.file, s.file.Size())
	}
	if s.access == readInOrder && s.file.Size() > maxMappedBytes {
		return huffman.Open(&readAhead{file: s.file}, s.file.Size())
	}
	data, release, err := storage.Map(ctx, s.path)
	if err != nil {
		return nil, err
	}
	s.release = release
	return huffman.Load(data)
}

// nearby is for reading a shard through, which is done more than once. It downloads one that is far.
func (s *openShard) nearby(ctx context.Context, use func(*openShard) error) (err error) {
	if !s.far {
		return use(s)
	}
	data, release, err := storage.Map(ctx, s.path)
	if err != nil {
		return err
	}
	copied := *s
	copied.file = io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	copied.far = false
	if s.pack != nil {
		copied.pack, err = huffman.Load(data)
	}
	if err = s.blame(err); err == nil {
		err = use(&copied)
	}
	return cmp.Or(err, release())
}

func (s *openShard) load(ctx context.Context, d *Dataset) (err error) {
	if s.isPack() {
		if s.pack, err = s.openPack(ctx); err != nil {
			return s.blame(err)
		}
		s.packer = d.codebook.Load()
		if s.packer == nil || s.packer.Fingerprint() != s.pack.Fingerprint() {
			if s.packer, err = s.findPacker(ctx); err != nil {
				return err
			}
			d.codebook.Store(s.packer)
		}
	}
	if s.listed != nil && !s.looksListed() {
		return fmt.Errorf("%s: the shard is not the one of %d bytes and %d documents that the manifest lists; %s", s.path, s.listed.Bytes, s.listed.Documents, layout.RestoreFile)
	}
	return nil
}

// readCodebook returns the codebook that a pack carries, or else the one beside it.
func (s *openShard) readCodebook(ctx context.Context) (*huffman.Packer, []byte, error) {
	if embedded := bytes.Clone(s.pack.Codebook()); embedded != nil {
		packer, err := sharedPacker(embedded)
		return packer, embedded, s.blame(err)
	}
	folder := storage.Parent(s.path)
	packer, file, err := ReadCodebook(ctx, CodebookPath(folder))
	if err == nil {
		err = s.blame(layout.CheckCodebook(s.pack, packer, folder))
	}
	return packer, file, err
}

// looksListed compares with the manifest all that is known without reading the shard.
func (s *openShard) looksListed() bool {
	return s.file.Size() == s.listed.Bytes && (s.pack == nil || describePack(s.pack).sameCounts(*s.listed))
}

func (s *openShard) blame(err error) error {
	if err == nil || strings.HasPrefix(err.Error(), s.path) {
		return err
	}
	return fmt.Errorf("%s: %w", s.path, err)
}

func checksumOf(file *io.SectionReader) (string, error) {
	crc := crc32.NewIEEE()
	_, err := io.Copy(crc, buffered(file, 0, file.Size()))
	return layout.FormatChecksum(crc.Sum32()), err
}

// buffered reads part of a file in large steps, since each opens it anew.
func buffered(file io.ReaderAt, offset, size int64) *bufio.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(file, offset, size), int(min(size, 1<<20)))
}

// checkListed compares the whole file with the manifest's checksum.
func (s *openShard) checkListed() error {
	if s.listed == nil {
		return nil
	}
	sum, err := checksumOf(s.file)
	if err != nil || sum == s.listed.Checksum {
		return err
	}
	if s.pack != nil {
		if err := s.pack.Verify(s.packer); err != nil {
			return s.blame(err) // it knows the place
		}
	}
	return fmt.Errorf("%s: the shard has the checksum %s, and the manifest says %s; %s", s.path, sum, s.listed.Checksum, layout.RestoreFile)
}

func (s *openShard) header() (*binder.Header, error) {
	if s.pack != nil {
		tokens := s.pack.Tokens()
		return &binder.Header{Columns: s.pack.Attrs().Columns(), Tokens: tokens}, nil
	}
	h, err := binder.ReadHeader(s.file, s.file.Size())
	return h, s.blame(err)
}

func (s *openShard) batches() iter.Seq2[*document.Batch, error] {
	if s.pack != nil {
		return s.pack.Batches(s.packer)
	}
	return binder.Read(s.file, s.file.Size(), strings.ToValidUTF8(s.name, "\ufffd"))
}

// eachBatch checks the shard against its manifest, and then reads it.
func (s *openShard) eachBatch(ctx context.Context, use func(*document.Batch) error) error {
	if s.far {
		return s.nearby(ctx, func(s *openShard) error { return s.eachBatch(ctx, use) })
	}
	if err := s.checkListed(); err != nil {
		return err
	}
	for batch, err := range s.batches() {
		if err = cmp.Or(ctx.Err(), s.blame(err)); err == nil {
			err = use(batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func describePack(file *huffman.File) Shard {
	tokens, textBytes := file.Tokens(), file.TextBytes()
	return Shard{Documents: int64(file.Len()), Tokens: tokens, TextBytes: textBytes}
}

// countInto has to read every document of a DocBin.
func (s *openShard) countInto(ctx context.Context, shard *Shard) error {
	if s.pack != nil {
		*shard = describePack(s.pack)
		return nil
	}
	return s.eachBatch(ctx, func(batch *document.Batch) error {
		shard.count(batch)
		return nil
	})
}

// describe returns the entry that a manifest should have for the shard.
func (s *openShard) describe(ctx context.Context) (shard Shard, err error) {
	if err := s.countInto(ctx, &shard); err != nil {
		return shard, err
	}
	shard.Name, shard.Bytes = filepath.Base(s.path), s.file.Size()
	shard.Checksum, err = checksumOf(s.file)
	return shard, err
}
