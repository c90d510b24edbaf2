package manifest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// Read reads a folder's manifest. If it has none, the error is fs.ErrNotExist.
func Read(ctx context.Context, folder string) (*Manifest, error) {
	return ReadFile(ctx, storage.Join(folder, layout.ManifestName))
}

// These mean that a file was read, and is not a manifest that can be used.
var (
	ErrNotManifest = errors.New("this is not a corpuspack manifest, or it is damaged")
	ErrDamaged     = errors.New("the manifest is damaged")
)

// ReadFile reads a manifest of any name, and checks it.
func ReadFile(ctx context.Context, path string) (*Manifest, error) {
	data, err := storage.ReadFile(ctx, path)
	if err != nil {
		return nil, err
	}
	var m Manifest
	err = json.Unmarshal(data, &m)
	if m.Version > version && m.Shards != nil {
		return nil, fmt.Errorf("%s: the folder has version %d, and this build reads version %d; use a newer corpuspack", path, m.Version, version)
	}
	if err == nil {
		err = m.Check()
	}
	switch {
	case err == nil:
		return &m, nil
	case m.isOurs():
		return nil, fmt.Errorf("%s: %w: %w; restore it, or remove the folder and run the job again", path, ErrDamaged, err)
	default:
		return nil, fmt.Errorf("%s: %w (%w); restore it or move it away", path, ErrNotManifest, err)
	}
}
