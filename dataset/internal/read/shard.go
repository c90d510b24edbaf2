// Package read finds the shards of a dataset, reads them in any format, and checks a folder's files against its manifest.
package read

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A ShardFile is a shard that has not been opened.
type ShardFile struct {
	Path string
	Name string // from which documents without an id derive one
	// Listed is its entry in its folder's Manifest. Either is nil if it is not known.
	Listed   *manifest.Shard
	Manifest *manifest.Manifest
}

// An Access is how a shard will be read.
type Access int

// The kinds of access. For Whole, a shard in an object store is downloaded first, since it is read more than once.
const (
	StartOnly Access = iota
	Whole
	AtRandom
)

// An OpenedShard is a shard that is ready to be read.
type OpenedShard struct {
	ShardFile
	Format format.Format
	// Indexed is nil unless the format has an index.
	Indexed format.RandomReader

	file    format.File
	reader  format.Reader
	release func() error // frees a download
}

// Open opens a shard, and compares it with its manifest as far as that needs no reading.
func (f ShardFile) Open(ctx context.Context, access Access) (*OpenedShard, error) {
	s := &OpenedShard{ShardFile: f, release: func() error { return nil }}
	s.file = format.File{Path: f.Path, Name: strings.ToValidUTF8(f.Name, "\ufffd"), AtRandom: access == AtRandom}
	if err := s.open(ctx, access); err != nil {
		_ = s.Close() // it was only read
		return nil, err
	}
	return s, nil
}

func (s *OpenedShard) open(ctx context.Context, access Access) (err error) {
	if s.file.SectionReader, err = storage.Ranges(ctx, s.Path); err != nil {
		return fmt.Errorf("%w; %s", err, layout.RestoreFile)
	}
	if access == Whole && storage.IsRemote(s.Path) {
		data, release, err := storage.Map(ctx, s.Path)
		if err != nil {
			return err
		}
		s.file.Data, s.release = data, release
		s.file.SectionReader = io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	}
	const headBytes = 16
	head := make([]byte, headBytes)
	n, _ := s.file.ReadAt(head, 0) // the reader meets any fault again
	s.Format = format.Detect(s.Path, head[:n])
	if !s.Format.Info().Standalone && s.Listed == nil {
		return s.errorf("no manifest lists this file, so it is not a shard; give it to a job as --input, with --input-format auto")
	}
	reader, err := s.Format.Open(ctx, s.file)
	if err != nil {
		return s.WithPath(err)
	}
	s.reader = reader
	s.Indexed, _ = reader.(format.RandomReader)
	if s.Listed == nil {
		return nil
	}
	hasOtherCounts := s.Indexed != nil && s.Indexed.Counts() != CountsOf(*s.Listed)
	if s.file.Size() != s.Listed.Bytes || hasOtherCounts {
		return s.errorf("the shard is not the one of %d bytes and %d documents that the manifest lists; %s", s.Listed.Bytes, s.Listed.Documents, layout.RestoreFile)
	}
	return nil
}

// Close releases the shard's memory.
func (s *OpenedShard) Close() (err error) {
	if closer, ok := s.reader.(io.Closer); ok {
		err = closer.Close()
	}
	return cmp.Or(err, s.release())
}

// With opens a shard, calls use, and closes the shard.
func (f ShardFile) With(ctx context.Context, access Access, use func(*OpenedShard) error) error {
	s, err := f.Open(ctx, access)
	if err != nil {
		return err
	}
	return cmp.Or(use(s), s.Close())
}

// WithPath returns an error as a [*storage.Error] of the shard, unless it is nil or names a file already.
func (f ShardFile) WithPath(err error) error {
	if _, named := errors.AsType[*storage.Error](err); named || err == nil {
		return err
	}
	return &storage.Error{Path: f.Path, Err: err}
}

func (f ShardFile) errorf(message string, args ...any) error {
	return f.WithPath(fmt.Errorf(message, args...))
}

// Header returns what the start of the shard says, with the manifest's count of tokens if it has none.
func (s *OpenedShard) Header() (format.Header, error) {
	h, err := s.reader.Header()
	if h.Tokens == 0 && s.Listed != nil {
		h.Tokens = s.Listed.Tokens
	}
	return h, s.WithPath(err)
}

// Header opens the shard for its [OpenedShard.Header].
func (f ShardFile) Header(ctx context.Context) (h format.Header, err error) {
	err = f.With(ctx, StartOnly, func(s *OpenedShard) (err error) {
		h, err = s.Header()
		return err
	})
	return h, err
}

// LabelKinds returns the kinds of label that the shard has columns for. If its format has no such columns, it reads every document.
func (f ShardFile) LabelKinds(ctx context.Context) (kinds document.LabelKinds, _ error) {
	if format.InfoOfPath(f.Path).HasLabelColumns {
		h, err := f.Header(ctx)
		return h.Labels, err
	}
	for batch, err := range f.Batches(ctx) {
		if err != nil {
			return kinds, err
		}
		if batch.Tokens() != nil {
			kinds = kinds.Union(labels.KindsIn(batch))
		}
	}
	return kinds, nil
}

// Part checks a shard against its manifest, and returns it for a merge to take as it is. The shard must not be opened Whole.
func (s *OpenedShard) Part() (format.Part, error) {
	if err := s.checkChecksum(); err != nil {
		return nil, err
	}
	part, err := format.MergerOf(s.Format).OpenPart(s.file.SectionReader)
	return part, s.WithPath(err)
}

// checkChecksum compares the whole file with the manifest's checksum, if there is one.
func (s *OpenedShard) checkChecksum() error {
	if s.Listed == nil {
		return nil
	}
	sum, err := layout.Checksum(s.file.SectionReader)
	if err != nil || sum == s.Listed.Checksum {
		return err
	}
	if s.Indexed != nil {
		if err := s.reader.Verify(); err != nil {
			return s.WithPath(err) // it says which document is damaged
		}
	}
	return s.errorf("the shard has the checksum %s, and the manifest says %s; %s", sum, s.Listed.Checksum, layout.RestoreFile)
}

// Describe returns the entry that a manifest should have for the shard.
func (s *OpenedShard) Describe(ctx context.Context) (shard manifest.Shard, err error) {
	var counts format.Counts
	if s.Indexed != nil {
		counts, err = s.Indexed.Counts(), s.checkChecksum()
	} else {
		counts, err = countBatches(checked(ctx, s, s.reader.Batches()))
	}
	if err != nil {
		return shard, err
	}
	shard = ShardOf(counts)
	shard.Name, shard.Bytes = filepath.Base(s.Path), s.file.Size()
	shard.Checksum, err = layout.Checksum(s.file.SectionReader)
	return shard, err
}

// FindListing gives a shard that was named alone its entry in its folder's manifest, if it has one.
// A standalone shard of another size has been replaced, and gets none. The manifests that were read are kept by folder.
func (f *ShardFile) FindListing(ctx context.Context, size int64, manifests map[string]*manifest.Manifest) {
	folder := storage.Parent(f.Path)
	m, isRead := manifests[folder]
	if !isRead {
		m, _ = manifest.Read(ctx, folder) // the shard may not need one
		manifests[folder] = m
	}
	for i := 0; m != nil && i < len(m.Shards); i++ {
		if shard := &m.Shards[i]; shard.Name == filepath.Base(f.Path) && (shard.Bytes == size || !layout.IsStandalone(f.Path)) {
			f.Listed, f.Manifest = shard, m
		}
	}
}

// Paths returns the shard's path, and those at which its codebook and vectors would be.
func (f ShardFile) Paths() []string {
	paths := []string{f.Path}
	if format.InfoOfPath(f.Path).NeedsCodebook {
		paths = append(paths, format.CodebookPath(storage.Parent(f.Path)))
	}
	for _, ending := range layout.VectorEndings {
		paths = append(paths, layout.Beside(f.Path, ending))
	}
	return paths
}

// CountsOf returns the counts in a shard's entry.
func CountsOf(s manifest.Shard) format.Counts {
	return format.Counts{Documents: s.Documents, Tokens: s.Tokens, TextBytes: s.TextBytes}
}

// ShardOf returns an entry that has only counts.
func ShardOf(c format.Counts) manifest.Shard {
	return manifest.Shard{Documents: c.Documents, Tokens: c.Tokens, TextBytes: c.TextBytes}
}
