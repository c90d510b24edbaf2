//go:build !windows

package storage

import (
	"errors"
	"fmt"
	"syscall"
)

// explainMissing words the error for a path that leads through a file. On Windows, ENOTDIR stands for any missing folder.
func explainMissing(path string, err error) error {
	if errors.Is(err, syscall.ENOTDIR) {
		return fmt.Errorf("%s: part of the path is a file, not a folder; check the path", path)
	}
	return withPath(path, err)
}
