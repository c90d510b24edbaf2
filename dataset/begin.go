package dataset

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/internal/commit"
	"github.com/corpuspack/corpuspack/internal/storage"
)

const forceOrMove = "pass --force to replace it, or choose another --output"

// Begin readies a folder for a job, and finds out whether it can be written.
//
// If the folder holds this same job finished, Begin changes nothing and returns
// its manifest. If it holds this job unfinished, the job starts again. Anything
// else in it is refused, unless force is set: then what earlier jobs wrote is
// removed, and all other files are left alone.
func Begin(ctx context.Context, folder string, settings Settings, inputs []Input, force bool) (finished *Manifest, err error) {
	names, err := listOutput(ctx, folder)
	if err != nil {
		return nil, err
	}
	if slices.Contains(names, manifestName) {
		// Even with force it is read, since it may be another program's.
		if finished, err = ReadManifest(ctx, folder); err != nil {
			return nil, err
		}
	}
	if err := checkCodebookIsOurs(ctx, folder, names); err != nil {
		return nil, err
	}
	switch {
	case force:
	case finished != nil:
		if difference := finished.difference(settings, inputs, false); difference != "" {
			return nil, fmt.Errorf("%s: the folder holds another job: %s; %s", folder, difference, forceOrMove)
		}
		return finished, cmp.Or(finished.checkSizes(ctx, folder), finished.checkCodebook(ctx, folder))
	default:
		if err := checkUnfinished(ctx, folder, names, settings, inputs); err != nil {
			return nil, err
		}
	}
	// The names are sorted, so the manifest goes before any shard that it lists.
	for _, name := range names {
		if isOurs(name) && name != begunName {
			if err := storage.Remove(ctx, storage.Join(folder, name)); err != nil {
				return nil, err
			}
		}
	}
	return nil, NewManifest(settings, inputs, nil).write(ctx, storage.Join(folder, begunName))
}

// checkUnfinished decides whether a job may use a folder that has no manifest.
func checkUnfinished(ctx context.Context, folder string, names []string, settings Settings, inputs []Input) error {
	difference := "nothing says which job it was"
	if begun, err := readManifest(ctx, storage.Join(folder, begunName)); err == nil {
		difference = begun.difference(settings, inputs, true)
	}
	// What a file manager or git leaves in a folder does not make it used.
	visible := slices.IndexFunc(names, func(name string) bool { return !strings.HasPrefix(name, ".") })
	switch {
	case difference == "" || visible < 0:
		return nil
	case isOurs(names[visible]) || slices.ContainsFunc(names, shardName.MatchString):
		return fmt.Errorf("%s: the folder holds part of a job that did not finish, and %s; %s", folder, difference, forceOrMove)
	default:
		return fmt.Errorf("%s: the folder is not empty (it holds %s); choose another --output, or pass --force to write beside what is there", folder, names[visible])
	}
}

// checkCodebookIsOurs keeps a user's own file of that ordinary name from being removed or replaced.
func checkCodebookIsOurs(ctx context.Context, folder string, names []string) error {
	isPack := func(name string) bool {
		return shardName.MatchString(name) && strings.HasSuffix(name, extensions[Pack])
	}
	if !slices.Contains(names, codebookName) || slices.ContainsFunc(names, isPack) {
		return nil
	}
	if _, _, err := ReadCodebook(ctx, CodebookPath(folder)); err != nil {
		return fmt.Errorf("%s: this is not a corpuspack codebook; move it away, or choose another --output", CodebookPath(folder))
	}
	return nil
}

func listOutput(ctx context.Context, folder string) ([]string, error) {
	info, err := storage.Stat(ctx, folder)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.Kind != storage.Folder:
		return nil, fmt.Errorf("%s: this is not a folder; choose another --output", folder)
	}
	return storage.List(ctx, folder)
}

func isOurs(name string) bool {
	if target, unfinished := commit.Unfinished(name); unfinished {
		name = target
	}
	return name == manifestName || name == begunName || name == codebookName || shardName.MatchString(name) || besideName.MatchString(name) || strings.HasPrefix(name, spoolPrefix)
}

// difference says how a job with these settings and inputs would differ from the
// one that made the manifest, or returns "" if it would not. With mayBeRepaired,
// an input that has changed under the same name does not count.
func (m *Manifest) difference(settings Settings, inputs []Input, mayBeRepaired bool) string {
	if difference := firstDifference("the option", m.Options, settings.Options, nil); difference != "" {
		return difference
	}
	if difference := firstDifference("the fingerprint of the", m.Fingerprints, settings.Fingerprints, []string{"codebook"}); difference != "" {
		return difference
	}
	for i, now := range inputs {
		switch {
		case i == len(m.Inputs):
			return fmt.Sprintf("the input %s is new", now.Name)
		case m.Inputs[i].Name != now.Name:
			return fmt.Sprintf("input %d was %s, and is now %s", i+1, m.Inputs[i].Name, now.Name)
		case now.Modified.IsZero():
			return fmt.Sprintf("the input %s is a stream, which may hold anything now", now.Name)
		case !mayBeRepaired && (m.Inputs[i].Bytes != now.Bytes || !m.Inputs[i].Modified.Equal(now.Modified)):
			return fmt.Sprintf("the input %s has changed", now.Name)
		}
	}
	if len(m.Inputs) > len(inputs) {
		return fmt.Sprintf("the input %s is gone", m.Inputs[len(inputs)].Name)
	}
	return ""
}

// firstDifference compares values as JSON, which is the form that a manifest keeps.
// The keys that only a finished job knows are not compared.
func firstDifference[V any](what string, before, now map[string]V, knownLater []string) string {
	for _, key := range append(slices.Sorted(maps.Keys(now)), slices.Sorted(maps.Keys(before))...) {
		was, is := valueOf(before, key), valueOf(now, key)
		if was != is && !slices.Contains(knownLater, key) {
			return fmt.Sprintf("%s %s was %s, and is now %s", what, key, was, is)
		}
	}
	return ""
}

const notGiven = "not given"

func valueOf[V any](settings map[string]V, key string) string {
	value, given := settings[key]
	if !given {
		return notGiven
	}
	encoded, _ := json.Marshal(value) // a manifest holds it
	return string(encoded)
}
