package dataset

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// Describe returns the folder's manifest, or makes one for a single shard.
func (d *Dataset) Describe(ctx context.Context) (m *Manifest, err error) {
	if d.manifest != nil {
		return d.manifest, nil
	}
	err = d.eachShard(ctx, func(s *openShard) error {
		shard, err := s.describe()
		m = NewManifest(Settings{Options: map[string]any{}, Fingerprints: map[string]string{}}, []Input{}, []Shard{shard})
		if m.Format = DocBin; s.pack != nil {
			m.Format, m.Fingerprints["codebook"] = Pack, s.pack.Fingerprint().String()
		}
		return err
	})
	return m, err
}

// Verify reads every byte and decodes every document. It returns the first fault
// of each file that has one.
func (d *Dataset) Verify(ctx context.Context) (faults []error) {
	if d.manifest != nil && d.manifest.Format == Pack {
		packer, err := d.packer(ctx, d.path)
		if err != nil {
			return []error{err}
		}
		if listed := d.manifest.Fingerprints["codebook"]; packer.Fingerprint().String() != listed {
			return []error{fmt.Errorf("%s: this is the codebook %v, and the manifest names %s; put the codebook that was written with the packs there", CodebookPath(d.path), packer.Fingerprint(), listed)}
		}
	}
	for i := 0; i < d.shardCount() && ctx.Err() == nil; i++ {
		s, err := d.open(ctx, i)
		if err == nil {
			err = errors.Join(s.verify(), s.release())
		}
		if err != nil {
			faults = append(faults, err)
		}
	}
	if ctx.Err() != nil {
		return []error{ctx.Err()}
	}
	return faults
}

func (s *openShard) verify() (err error) {
	if s.pack != nil {
		err = s.pack.Verify(s.packer)
	} else if binder.HasIndex(s.data) {
		err = new(binder.Piece).UnmarshalBinary(s.data)
	}
	if err != nil {
		return s.blame(err)
	}
	found, err := s.describe()
	if err == nil && s.listed != nil && found != *s.listed {
		return fmt.Errorf("%s: the shard is %+v, and the manifest says %+v; %s", s.path, found, *s.listed, restoreShard)
	}
	return err
}

// CheckConvertible fails for a shard that may hold more than [Dataset.Batches]
// reads, so that a copy made from those could lose something.
func CheckConvertible(ctx context.Context, path string) error {
	data, release, err := storage.Map(ctx, path)
	if err != nil {
		return err
	}
	if !binder.HasIndex(data) && !bytes.HasPrefix(data, []byte(huffman.Magic)) {
		err = fmt.Errorf("%s: this shard is damaged or was not written by corpuspack, and converting it could lose annotations; to tokenize its text anew, pipe it through cat --as jsonl", path)
	}
	return errors.Join(err, release())
}
