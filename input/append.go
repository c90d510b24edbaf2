package input

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/dataset"
)

// Beyond returns a plan of the files that a finished folder lacks, or nil if there are none. Its splits are numbered
// after the folder's. A file counts as stored if the folder has an input with the same size and time, and with the same name
// or one that differs only in leading folders. A stored file that has changed since is an error.
func (p *Plan) Beyond(ctx context.Context, m *dataset.Manifest) (*Plan, error) {
	if err := checkNotReplaced(m, p.uncommitted); err != nil {
		return nil, err
	}
	files, _, changed := unstoredFiles(m, p.Files())
	if changed != nil {
		return nil, fmt.Errorf("%s: the folder already has an input named %s, with another size or time; restore the file, or if this is a new one, rename it or give its folder as the --input", changed, changed.Name)
	} else if len(files) == 0 {
		return nil, nil
	}
	rest := &Plan{Options: p.Options, Warnings: p.Warnings, ReachesExcluded: p.ReachesExcluded}
	return rest, rest.layOut(ctx, files, m.NextSplit())
}

// unstoredFiles returns the files that a folder lacks, and the names of the folder's inputs that match no file.
// If a file has changed since it was stored, it returns only that.
func unstoredFiles(m *dataset.Manifest, all []File) (files []File, absent map[stamp][]string, changed *File) {
	names := map[string]bool{}
	absent = map[stamp][]string{}
	for _, input := range m.Inputs {
		names[input.Name] = true
		absent[stampOf(input)] = append(absent[stampOf(input)], input.Name)
	}
	// Each input matches at most one file. Exact names are matched first.
	files = slices.Clone(all)
	for _, same := range []func(a, b string) bool{
		func(a, b string) bool { return a == b },
		func(a, b string) bool { return strings.HasSuffix(a, "/"+b) || strings.HasSuffix(b, "/"+a) },
	} {
		files = slices.DeleteFunc(files, func(file File) bool {
			key := file.stamp()
			i := slices.IndexFunc(absent[key], func(name string) bool { return !file.Stream && same(name, file.Name) })
			if i >= 0 {
				absent[key] = slices.Delete(absent[key], i, i+1)
			}
			return i >= 0
		})
	}
	if i := slices.IndexFunc(files, func(file File) bool { return !file.Stream && names[file.Name] }); i >= 0 {
		return nil, nil, &files[i]
	}
	return files, absent, nil
}
