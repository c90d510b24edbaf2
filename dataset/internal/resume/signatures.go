package resume

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/internal/layout"
)

// resumableSignatures returns the names of the files of the search for duplicates that are still right.
// A split's signatures depend on that split alone, and the list of copies on all of them.
func resumableSignatures(begun *manifest.Manifest, changed map[int]bool) (names []string) {
	if begun.Options[layout.DedupOption] == nil {
		return nil
	}
	first := begun.Inputs[0].Splits[0]
	for split, end := first, begun.NextSplit(); split < end; split++ {
		if !changed[split] {
			names = append(names, layout.SignaturesName(split))
		}
	}
	if len(changed) == 0 {
		names = append(names, layout.CopiesName(first), layout.ComparisonName)
	}
	return names
}

// listSignatures returns the signature files of an earlier manifest, and then the job's own.
// Only an append reads them, so a folder that cannot be appended to keeps none.
func listSignatures(ctx context.Context, folder string, m, earlier *manifest.Manifest) ([]manifest.File, error) {
	refusesAppend := hasAnyOption(m, layout.ShuffleOption, layout.LimitOption, layout.PartOption, "merge")
	if m.Options[layout.DedupOption] == nil || refusesAppend {
		return nil, nil
	}
	found, err := layout.ReadComparison(ctx, folder)
	if errors.Is(err, fs.ErrNotExist) {
		return earlier.Signatures, nil // a pipeline of the caller's own has left it in another folder
	} else if err != nil {
		return nil, err
	}
	files := slices.Clone(earlier.Signatures)
	for _, file := range found.Files() {
		files = append(files, manifest.File(file))
	}
	return files, nil
}
