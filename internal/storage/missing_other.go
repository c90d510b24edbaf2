//go:build !windows

package storage

import (
	"errors"
	"fmt"
	"syscall"
)

// explainMissing is not for Windows, where ENOTDIR stands for any missing folder.
func explainMissing(path string, err error) error {
	if errors.Is(err, syscall.ENOTDIR) {
		return fmt.Errorf("%s: part of the path is a file, not a folder; check the path", path)
	}
	return plain(path, err)
}
