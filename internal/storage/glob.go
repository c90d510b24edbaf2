package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Glob returns the folder before a pattern's first wildcard, and the matches below it, with slashes.
// As in a shell, a wildcard does not match a leading dot. A ** follows links, but not around a loop.
func Glob(ctx context.Context, pattern string) (folder string, matches []string, err error) {
	ctx, storeFault := NotingFaults(ctx)
	folder, rest := doublestar.SplitPattern(filepath.ToSlash(pattern))
	files := FS(ctx, folder)
	if strings.Contains(rest, "**") && !IsRemote(folder) {
		files = withoutLoops{files, folder, map[string]string{}}
	}
	matches, err = doublestar.Glob(files, rest, doublestar.WithFailOnIOErrors(), doublestar.WithNoHidden())
	if fault := storeFault(); fault != nil {
		err = fault
	} else if unread, found := errors.AsType[*fs.PathError](err); found {
		err = fmt.Errorf("%s: %w; repair or remove it, or give a pattern that does not lead there", Join(folder, unread.Path), unread.Err)
	} else if err != nil {
		err = fmt.Errorf("%s: %w; check the pattern, and write [[] for a bracket that stands for itself", pattern, err)
	}
	return folder, matches, errors.Join(ctx.Err(), err)
}

// withoutLoops is a local folder in which a link to one of its own parent folders reads as empty.
type withoutLoops struct {
	fs.FS
	root       string
	identities map[string]string // by name
}

func (f withoutLoops) Stat(name string) (fs.FileInfo, error) { return fs.Stat(f.FS, name) }

func (f withoutLoops) ReadDir(name string) ([]fs.DirEntry, error) {
	for above := path.Clean(name); above != "."; {
		if above = path.Dir(above); f.identity(above) == f.identity(name) {
			return nil, nil
		}
	}
	return fs.ReadDir(f.FS, name)
}

func (f withoutLoops) identity(name string) string {
	if _, known := f.identities[name]; !known {
		f.identities[name] = Identity(Join(f.root, name))
	}
	return f.identities[name]
}
