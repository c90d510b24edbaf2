// Package replace holds the rule by which files are removed or replaced:
//
//   - A manifest or a record has to prove that we wrote the file. The one exception is
//     a file that the user names as a command's output, together with --force.
//   - The file must not be an input of the command.
//
// A command lists all that it would touch, and checks the list before it changes anything.
// A command that is refused has therefore changed nothing.
package replace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/corpuspack/corpuspack/internal/storage"
)

// A Plan lists, by their paths, the existing files that are in a command's way.
type Plan struct {
	// Ours are files that a manifest or a record shows we wrote. They are to be removed or replaced.
	Ours []string
	// Foreign files have names that we use, and nothing proves that we wrote them.
	Foreign []string
	// Inputs are all the files that the command reads, wherever they are.
	Inputs []string
}

// Check fails unless the rule allows the plan.
func (p Plan) Check() error {
	if input, found := storage.FindSame(p.Inputs, slices.Concat(p.Ours, p.Foreign)); found {
		if input == storage.Stdin {
			input = "standard input"
		}
		return fmt.Errorf("%s: this input would be lost, since it is the output or a part of it; choose another --output", input)
	}
	if len(p.Foreign) == 0 {
		return nil
	}
	remedy := "move it away"
	if len(p.Foreign) > 1 {
		remedy = fmt.Sprintf("there are %d such files, so move them away", len(p.Foreign))
	}
	return fmt.Errorf("%s: no manifest or record shows that corpuspack wrote this, and not even --force replaces it; %s, or choose another --output", p.Foreign[0], remedy)
}

// Remove removes files that a checked plan has as ours. One that is gone already is no fault.
func Remove(ctx context.Context, paths ...string) error {
	remove := func(path string) (any, error) { return nil, storage.Remove(ctx, path) }
	for _, err := range storage.Each(paths, slices.ContainsFunc(paths, storage.IsRemote), remove) {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
