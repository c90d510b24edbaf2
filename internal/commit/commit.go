// Package commit makes a local file appear whole, or not at all.
package commit

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"syscall"

	"github.com/corpuspack/corpuspack/internal/fault"
)

var temporaryName = regexp.MustCompile(`^\.(.+)\.[A-Z2-7]{8}\.tmp$`)

// Unfinished reports whether a name is one that an interrupted [File] leaves
// behind, and for which file.
func Unfinished(name string) (target string, found bool) {
	if parts := temporaryName.FindStringSubmatch(name); parts != nil {
		return parts[1], true
	}
	return "", false
}

// File makes a file, and its folder, of what write writes. The file appears
// whole and durable, or not at all. Several commits of one path may run at once.
func File(ctx context.Context, path string, write func(io.Writer) error) error {
	return FileIf(ctx, path, write, func() error { return nil })
}

// FileIf is [File], and leaves nothing behind if allow fails. It calls that before it starts, and just before the file gets its name.
func FileIf(ctx context.Context, path string, write func(io.Writer) error, allow func() error) error {
	err := commit(ctx, path, write, allow)
	if errno, fromSystem := errors.AsType[syscall.Errno](err); fromSystem {
		return fmt.Errorf("%s: cannot write: %w; check the folder's permissions and free space, and then run the command again", path, errno)
	} else if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func commit(ctx context.Context, path string, write func(io.Writer) error, allow func() error) (err error) {
	if err := allow(); err != nil {
		return err
	}
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	// os.CreateTemp would ignore the umask and leave the file private.
	temporary := filepath.Join(folder, fmt.Sprintf(".%s.%.8s.tmp", filepath.Base(path), rand.Text()))
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = file.Close()
			_ = os.Remove(temporary)
		}
	}()
	buffered := bufio.NewWriterSize(eagerFile{file}, 64<<10)
	for _, step := range []func() error{
		func() error { return write(buffered) },
		buffered.Flush, file.Sync, file.Close,
		func() error {
			if err := allow(); err != nil {
				return err
			}
			return os.Rename(temporary, path)
		},
		func() error { return syncFolder(folder) },
	} {
		if err := fault.Check(ctx); err != nil {
			return err
		}
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// An eagerFile sends its bytes on to the disk as they come, so that the closing sync is short.
type eagerFile struct{ file *os.File }

func (f eagerFile) Write(p []byte) (int, error) {
	defer startWriteback(f.file)
	return f.file.Write(p)
}

// syncFolder makes a rename durable, so that a manifest never outlives its shards in a crash.
func syncFolder(folder string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot sync a folder
	}
	file, err := os.Open(folder)
	if err != nil {
		return err
	}
	if err = file.Sync(); errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		err = nil // nor can some network file systems
	}
	return errors.Join(err, file.Close())
}
