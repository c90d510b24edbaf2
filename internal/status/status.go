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
	"regexp"

	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/replace"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A Kind is a kind of status file. It is also the start of the file's name.
type Kind string

// The kinds of file.
const (
	Progress Kind = layout.StatusPrefix + "progress-"
	// Plan goes the other way: it is the list of the input, for workers.
	Plan  Kind = layout.StatusPrefix + "plan-"
	Fault Kind = layout.StatusPrefix + "fault-"
)

// namePattern matches what [NewName] returns. As with a temporary file, the random name is the proof that we wrote it.
var namePattern = regexp.MustCompile(`^` + regexp.QuoteMeta(layout.StatusPrefix) + `(progress|plan|fault)-[A-Z2-7]{26,}$`)

// NewName returns a name that no other worker has.
func NewName(kind Kind) string { return string(kind) + rand.Text() }

// Write commits a value under a name, in place of any earlier one.
func Write(ctx context.Context, output, name string, value any) error {
	return storage.Commit(ctx, storage.Join(output, name), func(w io.Writer) error { return json.NewEncoder(w).Encode(value) })
}

// Read returns the values of a kind.
func Read[T any](ctx context.Context, output string, kind Kind) (values []T, _ error) {
	paths, err := list(ctx, output, string(kind))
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

// Clear removes the files of every kind.
func Clear(ctx context.Context, output string) error {
	paths, err := list(ctx, output, layout.StatusPrefix)
	if err != nil {
		return err
	}
	if err := replace.Remove(ctx, paths...); err != nil {
		return err
	}
	return replace.RemoveTemporariesFunc(ctx, output, namePattern.MatchString)
}

func list(ctx context.Context, output, prefix string) (paths []string, _ error) {
	names, err := storage.ListPrefix(ctx, output, prefix)
	for _, name := range names {
		if namePattern.MatchString(name) {
			paths = append(paths, storage.Join(output, name))
		}
	}
	return paths, err
}
