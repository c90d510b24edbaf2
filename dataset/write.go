package dataset

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"path/filepath"
	"reflect"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// maxShardsPerSplit is as many as sort by name, which is the order in which spaCy reads them.
const maxShardsPerSplit = 100_000

const spoolPrefix = ".input-"

// A Place is where a shard belongs.
type Place struct {
	Folder        string
	Split, Number int
}

// WriteDocBin commits the documents of a piece as a shard. Writing it again, as
// a retry does, replaces it in one step. A finished folder is refused.
func WriteDocBin(ctx context.Context, at Place, piece *binder.Piece, textBytes int64) (Shard, error) {
	return at.write(ctx, DocBin, Shard{Documents: int64(piece.Len()), Tokens: piece.Tokens(), TextBytes: textBytes}, piece)
}

// WritePack is [WriteDocBin] for a pack file, whose codebook must be in the folder.
func WritePack(ctx context.Context, at Place, pack []byte) (Shard, error) {
	file, err := huffman.Load(pack)
	var packer *huffman.Packer
	if err == nil {
		packer, _, err = ReadCodebook(ctx, CodebookPath(at.Folder))
	}
	if err == nil {
		err = checkCodebook(file, packer, at.Folder)
	}
	if err != nil {
		return Shard{}, fmt.Errorf("%s: a pack cannot be written here: %w", at.Folder, err)
	}
	return at.write(ctx, Pack, describePack(file), bytes.NewReader(pack))
}

func (at Place) write(ctx context.Context, format string, shard Shard, contents io.WriterTo) (Shard, error) {
	if at.Number >= maxShardsPerSplit {
		return Shard{}, fmt.Errorf("%s: split %d needs more than %d shards; raise --shard-size", at.Folder, at.Split, maxShardsPerSplit)
	}
	file, err := writeFile(ctx, at.Folder, at.name(format), contents)
	shard.Name, shard.Bytes, shard.Checksum = file.Name, file.Bytes, file.Checksum
	return shard, err
}

func (at Place) name(format string) string {
	return fmt.Sprintf("part-%08d-%05d%s", at.Split, at.Number, extensions[format])
}

func writeFile(ctx context.Context, folder, name string, contents io.WriterTo) (File, error) {
	if err := checkNotFinished(ctx, folder); err != nil {
		return File{}, err
	}
	return commitFile(ctx, storage.Join(folder, name), writing(contents))
}

func writing(contents io.WriterTo) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := contents.WriteTo(w)
		return err
	}
}

// A byteCount counts what is written to it.
type byteCount int64

func (n *byteCount) Write(p []byte) (int, error) {
	*n += byteCount(len(p))
	return len(p), nil
}

// commitFile returns the file as a manifest lists it.
func commitFile(ctx context.Context, path string, write func(io.Writer) error) (File, error) {
	var size byteCount
	crc := crc32.NewIEEE()
	err := storage.Commit(ctx, path, func(w io.Writer) error { return write(io.MultiWriter(w, crc, &size)) })
	return File{filepath.Base(path), int64(size), formatChecksum(crc.Sum32())}, err
}

func checkNotFinished(ctx context.Context, folder string) error {
	if _, err := storage.Stat(ctx, storage.Join(folder, manifestName)); err == nil {
		return fmt.Errorf("%s: the folder holds a finished job; %s", folder, forceOrMove)
	}
	return nil
}

func commitUnfinished(ctx context.Context, folder, name string, write func(io.Writer) error) error {
	if err := checkNotFinished(ctx, folder); err != nil {
		return err
	}
	return storage.Commit(ctx, storage.Join(folder, name), write)
}

// Spool copies a stream into a hidden file of an unfinished folder, so that it
// can be read twice, and returns the file's path. The caller removes it.
func Spool(ctx context.Context, folder string, number int, stream io.Reader) (string, error) {
	name := fmt.Sprint(spoolPrefix, number)
	return storage.Join(folder, name), commitUnfinished(ctx, folder, name, func(w io.Writer) error {
		_, err := io.Copy(w, stream)
		return err
	})
}

// Commit writes the manifest, which marks the folder as finished. It adds the
// fingerprint of the packs' codebook, and what the shards have of vectors, unless it says that.
func Commit(ctx context.Context, folder string, m *Manifest) (err error) {
	if err := m.check(); err != nil {
		return fmt.Errorf("%s: the manifest would not be valid: %w", folder, err)
	}
	m = new(*m)
	if m.Format == Pack {
		packer, _, err := ReadCodebook(ctx, CodebookPath(folder))
		if err != nil {
			return err
		}
		fingerprints := map[string]string{"codebook": packer.Fingerprint().String()}
		maps.Insert(fingerprints, maps.All(m.Fingerprints))
		m.Fingerprints = fingerprints
	}
	if m.Vectors == nil {
		m.Vectors, err = sumTallies(ctx, folder, m.Shards)
	}
	if err != nil {
		// A runner may repeat a commit that has succeeded, and so has removed the tallies.
		if done, doneErr := ReadManifest(ctx, folder); doneErr == nil && reflect.DeepEqual(done.Shards, m.Shards) {
			return nil
		}
		return err
	}
	if err := m.write(ctx, storage.Join(folder, manifestName)); err != nil {
		return err
	}
	// Beside a manifest these mean nothing, so it is no fault if they stay.
	ctx = context.WithoutCancel(ctx)
	_ = storage.Remove(ctx, storage.Join(folder, begunName))
	for i := 0; i < len(m.Shards) && m.Vectors != nil; i++ {
		_ = storage.Remove(ctx, storage.Join(folder, tallyName(m.Shards[i].Name)))
	}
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
