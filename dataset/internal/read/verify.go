package read

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/npy"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// verifiedLists are read to their ends, in a folder and in its train and dev.
var verifiedLists = []List{Skips, Drops}

// Verify implements dataset.Dataset.Verify.
func (d *Dataset) Verify(ctx context.Context) (faults []error) {
	note := func(err error) {
		if err != nil {
			faults = append(faults, err)
		}
	}
	if m := d.Manifest; m != nil {
		if err := checkCodebook(ctx, d.Path, m); err != nil {
			return []error{err}
		}
		if m.Parts != nil {
			if err := cmp.Or(CheckFiles(ctx, d.Path, m), checkParts(ctx, d.Path, m)); err != nil {
				return []error{err}
			}
		}
		note(checkVocabulary(ctx, d.Path, m))
		for _, file := range m.Signatures {
			_, err := openListed(ctx, d.Path, file)
			note(err)
		}
		for _, list := range verifiedLists {
			note(list.CopyTo(ctx, io.Discard, d.Path, m))
		}
	}
	for _, shard := range d.Shards {
		note(shard.With(ctx, Whole, func(s *OpenedShard) error { return s.verify(ctx) }))
		for i := 0; shard.Listed != nil && i < len(shard.Listed.Files); i++ {
			note(shard.verifyBeside(ctx, shard.Listed.Files[i]))
		}
		if ctx.Err() != nil {
			return []error{ctx.Err()}
		}
	}
	return faults
}

// checkParts fails unless train and dev were made from the inputs that the manifest above them lists, and have their own lists whole.
func checkParts(ctx context.Context, folder string, m *manifest.Manifest) error {
	parts, err := readParts(ctx, folder, m)
	for i, part := range parts {
		path := storage.Join(folder, m.Parts[i].Name)
		if !SameInputNames(part, m) {
			return fmt.Errorf("%s: it was made from other inputs than the manifest above it lists; restore that manifest", path)
		}
		for _, list := range verifiedLists {
			err = cmp.Or(err, list.CopyTo(ctx, io.Discard, path, part))
		}
	}
	return err
}

// verifyBeside compares one of a shard's listed files with the manifest.
func (f ShardFile) verifyBeside(ctx context.Context, listed manifest.File) error {
	folder := storage.Parent(f.Path)
	file, err := openListed(ctx, folder, listed)
	if err != nil || f.Manifest == nil || !strings.HasSuffix(listed.Name, layout.MeansEnding) {
		return err
	}
	if array, err := npy.ReadHeader(file); err != nil || int(array.Width) != f.Manifest.Vectors.Width {
		return fmt.Errorf("%s: the file does not have vectors of the %d dimensions that the manifest says; restore the manifest", storage.Join(folder, listed.Name), f.Manifest.Vectors.Width)
	}
	return nil
}

// verifyAttrs fails if a shard has a column that its manifest lacks. It may have fewer, since the manifest has those of all shards.
func (s *OpenedShard) verifyAttrs() error {
	if s.Manifest == nil || len(s.Manifest.Attrs) == 0 {
		return nil
	}
	header, err := s.Header()
	if err == nil && header.Attrs&^s.Manifest.Columns() != 0 {
		return s.errorf("the shard has the attributes %s, and the manifest says %s; restore the manifest", header.Attrs, s.Manifest.Columns())
	}
	return err
}

func (s *OpenedShard) verify(ctx context.Context) error {
	if err := s.reader.Verify(); err != nil {
		return s.WithPath(err)
	}
	described, err := s.Describe(ctx)
	found := CountsOf(described)
	switch {
	case err != nil:
		return err
	case s.Listed == nil:
		beside, err := FindVectors(ctx, s.ShardFile)
		return cmp.Or(err, beside.CheckCounts(s.Path, found, true))
	case found != CountsOf(*s.Listed):
		return s.errorf("the shard has %d documents, %d tokens and %d bytes of text, and the manifest says otherwise; restore the manifest", found.Documents, found.Tokens, found.TextBytes)
	}
	return s.verifyAttrs()
}
