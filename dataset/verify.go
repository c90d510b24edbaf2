package dataset

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/corpuspack/corpuspack/binder"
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
// of each file that has one, or only the codebook's, without which no pack can be decoded.
func (d *Dataset) Verify(ctx context.Context) (faults []error) {
	if d.manifest != nil {
		if err := d.manifest.checkCodebook(ctx, d.path); err != nil {
			return []error{err}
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
		if d.manifest != nil {
			faults = append(faults, d.verifyBeside(ctx, d.manifest.Shards[i])...)
		}
	}
	if ctx.Err() != nil {
		return []error{ctx.Err()}
	}
	return faults
}

func (d *Dataset) verifyBeside(ctx context.Context, shard Shard) (faults []error) {
	for _, file := range shard.Files {
		_, release, err := mapListed(ctx, d.path, file)
		if err == nil {
			err = release()
		}
		if err != nil {
			faults = append(faults, err)
		}
	}
	return faults
}

// mapListed maps a file that lies beside a shard, if it is the one in the manifest.
func mapListed(ctx context.Context, folder string, file File) (data []byte, release func() error, err error) {
	path := storage.Join(folder, file.Name)
	if data, release, err = storage.Map(ctx, path); err != nil {
		return nil, nil, fmt.Errorf("%w; %s", err, restoreShard)
	}
	if sum := formatChecksum(crc32.ChecksumIEEE(data)); sum != file.Checksum || int64(len(data)) != file.Bytes {
		_ = release()
		return nil, nil, fmt.Errorf("%s: the file has %d bytes and the checksum %s, and the manifest says %d and %s; %s", path, len(data), sum, file.Bytes, file.Checksum, restoreShard)
	}
	return data, release, nil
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
	if err := s.checkListed(); err != nil {
		return err
	}
	found, err := s.describe()
	if err == nil && s.listed != nil && !found.sameCounts(*s.listed) {
		return fmt.Errorf("%s: the shard has %d documents, %d tokens and %d bytes of text, and the manifest says otherwise; restore the manifest", s.path, found.Documents, found.Tokens, found.TextBytes)
	}
	return err
}

// CheckConvertible fails for a shard that may hold more than [Dataset.Batches]
// reads, so that a copy made from those could lose something, or that lacks the
// checksum which its manifest gives it, if that is not empty.
func CheckConvertible(ctx context.Context, path, checksum string) error {
	return (&Dataset{path: path}).eachShard(ctx, func(s *openShard) error {
		if checksum != "" {
			s.listed = &Shard{Checksum: checksum}
		}
		if err := s.checkListed(); err != nil || s.pack != nil || binder.HasIndex(s.data) {
			return err
		}
		return fmt.Errorf("%s: this DocBin is damaged or was not written by corpuspack, and converting it could lose annotations; to tokenize its text anew, pipe it through cat --as jsonl", path)
	})
}
