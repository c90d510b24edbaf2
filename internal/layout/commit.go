package layout

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/corpuspack/corpuspack/internal/storage"
)

// CheckNotFinished lets a folder with a manifest be written only once an append has begun.
func CheckNotFinished(ctx context.Context, folder string) error {
	if _, err := storage.Stat(ctx, storage.Join(folder, ManifestName)); err != nil {
		return nil //nolint:nilerr // any real fault shows in the writing
	}
	_, err := storage.Stat(ctx, storage.Join(folder, BegunName))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: the folder holds a finished job; %s", folder, ForceOrMove)
	}
	return err
}

// CommitUnfinished commits a file in a folder that is not finished.
func CommitUnfinished(ctx context.Context, folder, name string, write func(io.Writer) error) error {
	if err := CheckNotFinished(ctx, folder); err != nil {
		return err
	}
	if slices.Contains(RecordedNames, name) {
		return CommitRecorded(ctx, folder, name, write)
	}
	return storage.Commit(ctx, storage.Join(folder, name), write)
}

// Writing returns a function that writes some contents.
func Writing(contents io.WriterTo) func(io.Writer) error {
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

// Measure returns the size and the checksum of what write writes.
func Measure(w io.Writer, write func(io.Writer) error) (bytes int64, checksum string, err error) {
	var size byteCount
	crc := crc32.NewIEEE()
	err = write(io.MultiWriter(w, crc, &size))
	return int64(size), FormatChecksum(crc.Sum32()), err
}

// FormatChecksum takes the IEEE CRC. Shards have CRC-32Cs inside them, and
// a CRC taken over its own value is the same whatever came before.
func FormatChecksum(crc uint32) string { return fmt.Sprintf("crc32:%08x", crc) }

// A File is described as a manifest lists it.
type File struct {
	Name     string
	Bytes    int64
	Checksum string
}

// CommitFile commits a file, and describes it.
func CommitFile(ctx context.Context, path string, write func(io.Writer) error) (file File, err error) {
	file.Name = filepath.Base(path)
	err = storage.Commit(ctx, path, func(w io.Writer) (err error) {
		file.Bytes, file.Checksum, err = Measure(w, write)
		return err
	})
	return file, err
}

// Checksum returns that of a whole file, as a manifest lists it.
func Checksum(file *io.SectionReader) (string, error) {
	_, checksum, err := Measure(io.Discard, Writing(Buffered(file, 0, file.Size())))
	return checksum, err
}

// Buffered reads part of a file in large steps, since each read opens the file anew.
func Buffered(file io.ReaderAt, offset, size int64) *bufio.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(file, offset, size), int(min(size, 1<<20)))
}
