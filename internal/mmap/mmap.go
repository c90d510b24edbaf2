// Package mmap maps a local file into memory, for reading.
package mmap

import (
	"errors"
	"os"

	"github.com/edsrzf/mmap-go"
)

// Open returns a file's bytes, which are valid until unmap is called. It holds no descriptor.
func Open(path string) (data []byte, unmap func() error, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if info, err := file.Stat(); err != nil || info.Size() == 0 {
		return nil, func() error { return nil }, err // an empty file cannot be mapped
	}
	mapped, err := mmap.Map(file, mmap.RDONLY, 0)
	return mapped, mapped.Unmap, err
}
