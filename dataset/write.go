package dataset

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// maxShardsPerSplit is as many as sort by name, which is the order in which spaCy reads them.
const maxShardsPerSplit = 100_000

// WriteShard commits the documents of a piece as a shard of a split. Writing it
// again, as a retry does, replaces it in one step. A finished folder is refused.
func WriteShard(ctx context.Context, folder string, split, number int, piece *binder.Piece, textBytes int64) (Shard, error) {
	if number >= maxShardsPerSplit {
		return Shard{}, fmt.Errorf("%s: split %d needs more than %d shards; raise --shard-size", folder, split, maxShardsPerSplit)
	}
	if _, err := storage.Stat(ctx, storage.Join(folder, manifestName)); err == nil {
		return Shard{}, fmt.Errorf("%s: the folder holds a finished job; %s", folder, forceOrMove)
	}
	shard := Shard{
		Name:      fmt.Sprintf("part-%08d-%05d.spacy", split, number),
		Documents: int64(piece.Len()), Tokens: piece.Tokens(), TextBytes: textBytes,
	}
	err := storage.Commit(ctx, storage.Join(folder, shard.Name), func(w io.Writer) (err error) {
		crc := crc32.New(castagnoli)
		shard.Bytes, err = piece.WriteTo(io.MultiWriter(w, crc))
		shard.Checksum = formatChecksum(crc.Sum32())
		return err
	})
	return shard, err
}

// Commit writes the manifest, which marks the folder as finished.
func Commit(ctx context.Context, folder string, m *Manifest) error {
	if err := m.write(ctx, storage.Join(folder, manifestName)); err != nil {
		return err
	}
	_ = storage.Remove(context.WithoutCancel(ctx), storage.Join(folder, begunName)) // beside a manifest it means nothing
	return nil
}

func (m *Manifest) write(ctx context.Context, path string) error {
	return storage.Commit(ctx, path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(m)
	})
}
