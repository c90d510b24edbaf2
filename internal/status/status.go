// Package status carries news from a job's workers to the process that follows the job, as small files in the output folder.
//
// A runner cannot do that. Flink gives a job's counters only when the job has ended, and
// a fault in the input fails a pipeline only once all the input before it has been read.
package status

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/internal/commit"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/replace"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A Kind of file starts its name.
type Kind string

// The kinds of file.
const (
	Progress Kind = "progress-"
	Fault    Kind = "fault-"
)

// namePattern matches what [NewName] returns. As with a temporary file, the random name is the proof that we wrote it.
var namePattern = regexp.MustCompile(`^(` + string(Progress) + `|` + string(Fault) + `)[A-Z2-7]{26,}\.json$`)

// NewName returns a name that no other worker has.
func NewName(kind Kind) string { return string(kind) + rand.Text() + ".json" }

// Write commits a value under a name, in place of any earlier one.
func Write(ctx context.Context, output, name string, value any) error {
	return storage.Commit(ctx, storage.Join(storage.Join(output, layout.StatusFolder), name), func(w io.Writer) error { return json.NewEncoder(w).Encode(value) })
}

// Read returns the values of a kind.
func Read[T any](ctx context.Context, output string, kind Kind) (values []T, _ error) {
	paths, err := list(ctx, output, func(name string) bool { return namePattern.MatchString(name) && strings.HasPrefix(name, string(kind)) })
	if err != nil {
		return nil, err
	}
	read := func(path string) (storage.Snapshot, error) { return storage.ReadSnapshot(ctx, path) }
	for file, err := range storage.Each(paths, storage.IsRemote(output), read) {
		var value T
		if err = errors.Join(err, json.Unmarshal(file.Data, &value)); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// Clear removes all that workers have written, and then the folder for it.
func Clear(ctx context.Context, output string) error {
	paths, err := list(ctx, output, func(name string) bool {
		target, _ := commit.Unfinished(name)
		return namePattern.MatchString(name) || namePattern.MatchString(target)
	})
	if err == nil {
		err = replace.Remove(ctx, paths...)
	}
	storage.RemoveIfEmpty(storage.Join(output, layout.StatusFolder))
	return err
}

func list(ctx context.Context, output string, wanted func(name string) bool) (paths []string, _ error) {
	folder := storage.Join(output, layout.StatusFolder)
	names, err := storage.List(ctx, folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return !wanted(name) }) {
		paths = append(paths, storage.Join(folder, name))
	}
	return paths, err
}
