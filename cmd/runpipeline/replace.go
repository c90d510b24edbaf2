package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/corpuspack/corpuspack/internal/storage"
)

// checkReplaceable fails if a command's output file would replace something that it should not.
func checkReplaceable(ctx context.Context, path string, force bool) error {
	switch info, err := storage.Stat(ctx, path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err == nil && (info.Kind != storage.Regular || !force):
		return failed(fmt.Errorf("%s: this is there already; choose another name, or pass --force to replace a file", path))
	default:
		return failed(err)
	}
}
