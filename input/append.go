package input

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/dataset"
)

// Beyond returns a plan of the files that a finished folder lacks, numbered after its splits, or nil if there are none.
// A file is known by its name, or with the same size and time, by a name that starts higher or lower in its path.
// One that has changed since the folder took it is an error.
func (p *Plan) Beyond(ctx context.Context, m *dataset.Manifest) (*Plan, error) {
	if err := checkNotReplaced(m, p.uncommitted); err != nil {
		return nil, err
	}
	files, _, changed := lackedBy(m, p.Files())
	if changed != nil {
		return nil, fmt.Errorf("%s: the folder already has an input named %s, with another size or time; restore the file, or if this is a new one, rename it or give its folder as the --input", changed, changed.Name)
	} else if len(files) == 0 {
		return nil, nil
	}
	rest := &Plan{Options: p.Options, Warnings: p.Warnings, ReachesExcluded: p.ReachesExcluded}
	return rest, rest.layOut(ctx, files, m.NextSplit())
}

// A version is a file's size and time, by which it is known under any name.
type version struct{ bytes, modified int64 }

func versionOf(input dataset.Input) version { return version{input.Bytes, input.Modified.UnixNano()} }

func (f File) version() version { return version{f.Size, f.Modified.UnixNano()} }

// A stamp is what stays the same of a file, by whichever folder it is reached.
type stamp struct {
	baseName string
	version
}

func stampOf(input dataset.Input) stamp { return stamp{path.Base(input.Name), versionOf(input)} }

func (f File) stamp() stamp { return stamp{path.Base(f.Name), f.version()} }

// lackedBy returns the files that a folder lacks and the names of its inputs that are not among them,
// or else the first file that has changed since it took it.
func lackedBy(m *dataset.Manifest, all []File) (files []File, absent map[stamp][]string, changed *File) {
	names := map[string]bool{}
	absent = map[stamp][]string{}
	for _, input := range m.Inputs {
		names[input.Name] = true
		absent[stampOf(input)] = append(absent[stampOf(input)], input.Name)
	}
	// Each input accounts for one file, and first for that of its very name.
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
