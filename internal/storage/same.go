package storage

import (
	"io/fs"
	"os"
	"slices"
)

// FindSame returns the first of some paths that leads to the same file as one of the others. It sees through
// links, through a file system that ignores case, and through standard input that is redirected from a file.
func FindSame(paths, others []string) (path string, found bool) {
	if len(others) == 0 {
		return "", false
	}
	objects, filesBySize := map[string]bool{}, map[int64][]fs.FileInfo{}
	for _, other := range others {
		if IsRemote(other) {
			objects[Identity(other)] = true
		} else if info, err := os.Stat(other); err == nil {
			filesBySize[info.Size()] = append(filesBySize[info.Size()], info)
		}
	}
	for _, path := range paths {
		if IsRemote(path) {
			found = objects[Identity(path)]
		} else if info, err := statLocal(path); err == nil {
			found = slices.ContainsFunc(filesBySize[info.Size()], func(other fs.FileInfo) bool { return os.SameFile(info, other) })
		}
		if found {
			return path, true
		}
	}
	return "", false
}

func statLocal(path string) (fs.FileInfo, error) {
	if path == Stdin {
		return os.Stdin.Stat()
	}
	return os.Stat(path)
}
