package storage

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/windows"
)

// explainMissing reports a path with wildcards as missing, as other systems do. Windows calls it an invalid name.
func explainMissing(path string, err error) error {
	if errors.Is(err, windows.ERROR_INVALID_NAME) {
		return &Error{path, fs.ErrNotExist}
	}
	return withPath(path, err)
}
