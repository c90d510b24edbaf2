package storage

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/windows"
)

// explainMissing makes a glob a file that does not exist, where Windows calls it an invalid name.
func explainMissing(path string, err error) error {
	if errors.Is(err, windows.ERROR_INVALID_NAME) {
		return &Error{path, fs.ErrNotExist}
	}
	return plain(path, err)
}
