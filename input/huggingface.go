package input

import (
	"context"
	"fmt"
	"slices"

	"github.com/corpuspack/corpuspack/input/internal/huggingface"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// withoutDescriptions returns the entries of a folder that hold rows, if Hugging Face has saved a set there. Any other folder keeps them all.
func (f *finder) withoutDescriptions(ctx context.Context, folder string, entries []string) (_ []string, err error) {
	if slices.Contains(entries, huggingface.SplitsFile) {
		splits := slices.DeleteFunc(slices.Clone(entries), func(name string) bool { return name == huggingface.SplitsFile })
		if len(splits) > 1 {
			f.folderWarnings = append(f.folderWarnings, fmt.Sprintf("the splits of %s are read as one set: %s; to keep them apart, give each of those folders to a job of its own", folder, firstFew(splits)))
		}
		return splits, nil
	} else if !huggingface.IsSet(entries) {
		return entries, nil
	}
	var state []byte
	path := storage.Join(folder, huggingface.StateFile)
	if slices.Contains(entries, huggingface.StateFile) {
		if state, err = storage.ReadFile(ctx, path); err != nil {
			return nil, err
		}
	}
	if entries, err = huggingface.DataFiles(entries, state); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return entries, nil
}
