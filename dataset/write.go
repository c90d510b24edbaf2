package dataset

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// maxShardsPerSplit is as many as sort by name, which is the order in which spaCy reads them.
const maxShardsPerSplit = 100_000

const spoolPrefix = ".input-"

// Contents are consecutive batches, compressed: to a DocBin, or to a pack whose codebook is in the folder.
type Contents struct {
	Documents int
	TextBytes int64
	// Attrs are the columns, and Dropped those of the batches that had values and were left out.
	Attrs, Dropped document.AttrSet
	DocBin         *binder.Piece
	Pack           []byte
	Vectors        []*VectorData // of the documents in order, if they have any
	Account        document.Account
}

// WriteShard commits some contents at the place that a record gives, and returns the record filled in. The
// shard appears last, after its vectors and a hidden copy of the record, so one that is there can be resumed from.
// Writing it again, as a retry does, replaces it in one step. A finished folder is refused.
func WriteShard(ctx context.Context, folder string, at ShardRecord, c Contents) (ShardRecord, error) {
	if at.Number >= maxShardsPerSplit {
		return at, fmt.Errorf("%s: split %d needs more than %d shards; raise --shard-size", folder, at.First.Split, maxShardsPerSplit)
	}
	r := &storedRecord{Version: recordVersion, ShardRecord: at, Skips: c.Account.Skips}
	r.Attrs, r.Dropped, r.Losses, r.Labels = c.Attrs, c.Dropped, lossesOf(c.Account), c.Account.Labels
	err := checkNotFinished(ctx, folder)
	switch {
	case err != nil:
	case c.Documents == 0:
		err = r.write(ctx, folder)
	default:
		err = r.writeWith(ctx, folder, c)
	}
	return r.ShardRecord, err
}

func (r *storedRecord) writeWith(ctx context.Context, folder string, c Contents) (err error) {
	var contents io.WriterTo = c.DocBin
	if c.DocBin != nil {
		r.Shard = Shard{Name: r.stem() + extensions[DocBin], Documents: int64(c.DocBin.Len()), Tokens: c.DocBin.Tokens(), TextBytes: c.TextBytes}
	} else {
		if r.Shard, err = checkPack(ctx, folder, c.Pack); err != nil {
			return fmt.Errorf("%s: a pack cannot be written here: %w", folder, err)
		}
		r.Shard.Name, contents = r.stem()+extensions[Pack], bytes.NewReader(c.Pack)
	}
	if len(c.Vectors) > 0 {
		if err := r.writeVectors(ctx, folder, c.Vectors); err != nil {
			return err
		}
	}
	var recordErr error
	err = storage.Commit(ctx, storage.Join(folder, r.Shard.Name), func(w io.Writer) (err error) {
		if r.Shard.Bytes, r.Shard.Checksum, err = measure(w, writing(contents)); err != nil {
			return err
		}
		recordErr = r.write(ctx, folder)
		return recordErr
	})
	return cmp.Or(recordErr, err)
}

func checkPack(ctx context.Context, folder string, pack []byte) (Shard, error) {
	file, err := huffman.Load(pack)
	if err != nil {
		return Shard{}, err
	}
	packer, _, err := ReadCodebook(ctx, CodebookPath(folder))
	if err != nil {
		return Shard{}, err
	}
	return describePack(file), checkCodebook(file, packer, folder)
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

// measure returns the size and the checksum of what write writes.
func measure(w io.Writer, write func(io.Writer) error) (bytes int64, checksum string, err error) {
	var size byteCount
	crc := crc32.NewIEEE()
	err = write(io.MultiWriter(w, crc, &size))
	return int64(size), formatChecksum(crc.Sum32()), err
}

// commitFile returns the file as a manifest lists it.
func commitFile(ctx context.Context, path string, write func(io.Writer) error) (file File, err error) {
	file.Name = filepath.Base(path)
	err = storage.Commit(ctx, path, func(w io.Writer) (err error) {
		file.Bytes, file.Checksum, err = measure(w, write)
		return err
	})
	return file, err
}

// checkNotFinished lets a folder with a manifest be written only once an append has begun.
func checkNotFinished(ctx context.Context, folder string) error {
	if _, err := storage.Stat(ctx, storage.Join(folder, manifestName)); err != nil {
		return nil //nolint:nilerr // any real fault shows in the writing
	}
	_, err := storage.Stat(ctx, storage.Join(folder, begunName))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: the folder holds a finished job; %s", folder, forceOrMove)
	}
	return err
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
