package dataset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// maxShardsPerSplit is as many as sort by name, which is the order in which spaCy reads them.
const maxShardsPerSplit = 100_000

// Prepare makes sure that a folder exists, can be written and holds no output.
// A folder that is not empty is refused, unless force is set: then what an
// earlier job wrote is removed, and all else is left alone.
func Prepare(ctx context.Context, folder string, force bool) error {
	names, err := listOutput(ctx, folder)
	if err != nil {
		return err
	}
	ours := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isOurs(name) })
	if slices.Contains(ours, manifestName) {
		if _, err := ReadManifest(ctx, folder); err != nil {
			return err
		}
	}
	// What a file manager or git leaves in a folder does not make it used.
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, ".") && !isOurs(name) })
	switch {
	case force || len(names) == 0:
	case slices.Contains(ours, manifestName):
		return errFinished(folder)
	case len(ours) > 0:
		return fmt.Errorf("%s: the folder holds part of a job that did not finish; pass --force to start it again, or choose another --output", folder)
	default:
		return fmt.Errorf("%s: the folder is not empty (it holds %s); choose another --output, or pass --force to write beside what is there", folder, names[0])
	}
	// The names are sorted, so the manifest goes before any shard that it lists.
	for _, name := range ours {
		if err := storage.Remove(ctx, storage.Join(folder, name)); err != nil {
			return err
		}
	}
	return storage.CheckWritable(ctx, storage.Join(folder, manifestName))
}

func listOutput(ctx context.Context, folder string) ([]string, error) {
	info, err := storage.Stat(ctx, folder)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.Kind != storage.Folder:
		return nil, fmt.Errorf("%s: this is not a folder; choose another --output", folder)
	}
	return storage.List(ctx, folder)
}

func isOurs(name string) bool {
	if target, unfinished := storage.Unfinished(name); unfinished {
		name = target
	}
	return name == manifestName || shardName.MatchString(name)
}

func errFinished(folder string) error {
	return fmt.Errorf("%s: the folder holds a finished job; pass --force to replace it, or choose another --output", folder)
}

// WriteShard commits the documents of a piece as a shard of a split. Writing it
// again, as a retry does, replaces it in one step. A finished folder is refused.
func WriteShard(ctx context.Context, folder string, split, number int, piece *binder.Piece, textBytes int64) (Shard, error) {
	if number >= maxShardsPerSplit {
		return Shard{}, fmt.Errorf("%s: split %d needs more than %d shards; raise --shard-size", folder, split, maxShardsPerSplit)
	}
	if _, err := storage.Stat(ctx, storage.Join(folder, manifestName)); err == nil {
		return Shard{}, errFinished(folder)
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
	return storage.Commit(ctx, storage.Join(folder, manifestName), func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(m)
	})
}
