package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/npy"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// Verify reads every byte and decodes every document. It returns the first fault
// of each file that has one, or only the codebook's, without which no pack can be decoded.
func (d *Dataset) Verify(ctx context.Context) (faults []error) {
	if d.manifest != nil {
		if err := d.manifest.checkCodebook(ctx, d.path); err != nil {
			return []error{err}
		}
		if err := d.manifest.checkVocabulary(ctx, d.path); err != nil {
			faults = append(faults, err)
		}
	}
	if d.manifest != nil && d.manifest.Parts != nil {
		if err := cmp.Or(d.manifest.checkFiles(ctx, d.path), d.manifest.checkInputsOfParts(ctx, d.path)); err != nil {
			return []error{err}
		}
	}
	for i := 0; i < len(lists) && d.manifest != nil; i++ {
		if err := lists[i].copyTo(ctx, io.Discard, d.path, d.manifest); err != nil {
			faults = append(faults, err)
		}
	}
	for _, shard := range d.shards {
		if err := d.withShard(ctx, shard, func(s *openShard) error { return s.verify(ctx) }); err != nil {
			faults = append(faults, err)
		}
		for i := 0; shard.listed != nil && i < len(shard.listed.Files); i++ {
			if err := shard.verifyBeside(ctx, shard.listed.Files[i]); err != nil {
				faults = append(faults, err)
			}
		}
		if ctx.Err() != nil {
			return []error{ctx.Err()}
		}
	}
	return faults
}

// checkInputsOfParts fails unless train and dev were made from the inputs that the manifest above them lists.
func (m *Manifest) checkInputsOfParts(ctx context.Context, folder string) error {
	parts, err := m.readParts(ctx, folder)
	for i, part := range parts {
		if !slices.EqualFunc(part.Inputs, m.Inputs, func(a, b Input) bool { return a.Name == b.Name }) {
			return fmt.Errorf("%s: it was made from other inputs than the manifest above it lists; restore that manifest", storage.Join(folder, m.Parts[i].Name))
		}
	}
	return err
}

// verifyBeside compares one of a shard's listed files with the manifest.
func (f shardFile) verifyBeside(ctx context.Context, listed File) error {
	folder := storage.Parent(f.path)
	file, err := openListed(ctx, folder, listed)
	if err != nil || f.manifest == nil || !strings.HasSuffix(listed.Name, layout.MeansEnding) {
		return err
	}
	if array, err := npy.ReadHeader(file); err != nil || int(array.Width) != f.manifest.Vectors.Width {
		return fmt.Errorf("%s: the file does not have vectors of the %d dimensions that the manifest says; restore the manifest", storage.Join(folder, listed.Name), f.manifest.Vectors.Width)
	}
	return nil
}

// verifyAttrs fails if a shard has a column that its manifest lacks. It may have fewer, since the manifest has those of all shards.
func (s *openShard) verifyAttrs() error {
	if s.manifest == nil || len(s.manifest.Attrs) == 0 {
		return nil
	}
	header, err := s.header()
	if err == nil && header.Attrs()&^s.manifest.Columns() != 0 {
		return fmt.Errorf("%s: the shard has the attributes %s, and the manifest says %s; restore the manifest", s.path, header.Attrs(), s.manifest.Columns())
	}
	return err
}

// openListed opens a file that lies beside a shard, if it is the one in the manifest.
func openListed(ctx context.Context, folder string, listed File) (*io.SectionReader, error) {
	path := storage.Join(folder, listed.Name)
	file, err := storage.Ranges(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, layout.RestoreFile)
	}
	sum, err := checksumOf(file)
	if err == nil && (sum != listed.Checksum || file.Size() != listed.Bytes) {
		err = fmt.Errorf("%s: the file has %d bytes and the checksum %s, and the manifest says %d and %s; %s", path, file.Size(), sum, listed.Bytes, listed.Checksum, layout.RestoreFile)
	}
	return file, err
}

func (s *openShard) verify(ctx context.Context) (err error) {
	if s.far {
		return s.nearby(ctx, func(s *openShard) error { return s.verify(ctx) })
	}
	if s.pack != nil {
		err = cmp.Or(s.pack.Verify(s.packer), s.checkListed())
	} else if _, err = binder.OpenPiece(s.file, s.file.Size()); errors.Is(err, binder.ErrNoIndex) {
		err = nil // reading it checks all
	} else if err == nil {
		err = binder.Verify(s.file, s.file.Size())
	}
	if err != nil {
		return s.blame(err)
	}
	found, err := s.describe(ctx)
	if err == nil && s.listed == nil {
		var beside *storedVectors
		beside, err = findVectors(ctx, s.shardFile)
		err = cmp.Or(err, beside.checkCounts(s.path, found, true))
	}
	if err == nil && s.listed != nil && !found.sameCounts(*s.listed) {
		return fmt.Errorf("%s: the shard has %d documents, %d tokens and %d bytes of text, and the manifest says otherwise; restore the manifest", s.path, found.Documents, found.Tokens, found.TextBytes)
	}
	if err != nil {
		return err
	}
	return s.verifyAttrs()
}
