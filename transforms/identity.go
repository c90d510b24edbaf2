package transforms

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// An IdentifiedStep declares what its results depend on. Any other step is identified by its name and its exported
// fields. A step that reads a file should implement this, so that a job resumes if the file has moved, but not if it has
// changed.
type IdentifiedStep interface {
	Step
	// Identity returns options and fingerprints, under names that no other step uses.
	Identity(ctx context.Context) (dataset.Settings, error)
}

// Identity returns the settings with which a folder records some steps, so that a job with other steps does not resume there.
// The job keeps the files that it loads for this, and a worker fails if it finds others at their paths.
func (j *Job) Identity(ctx context.Context, steps ...Step) (dataset.Settings, error) {
	all := dataset.Settings{Options: map[string]any{}, Fingerprints: map[string]string{}}
	var plain []string
	for _, step := range steps {
		if _, err := encodeElement(stepWork{step}); err != nil {
			return all, fmt.Errorf("the step %s cannot be sent to workers (%w); call transforms.RegisterStep for it in an init function, and export its settings", step.Name(), err)
		}
		identified, isIdentified := step.(IdentifiedStep)
		if !isIdentified {
			fields, err := json.Marshal(step)
			if err != nil {
				return all, fmt.Errorf("the step %s: %w", step.Name(), err)
			}
			plain = append(plain, fmt.Sprintf("%s %s", step.Name(), fields))
			all.Options["steps"] = plain
			continue
		}
		own, err := identified.Identity(j.loading(ctx))
		if err != nil {
			return all, err
		}
		if name := cmp.Or(addSettings(all.Options, own.Options), addSettings(all.Fingerprints, own.Fingerprints)); name != "" {
			return all, fmt.Errorf("the step %s and an earlier one have different settings named %q, and a folder can record only one; give each step its own names", step.Name(), name)
		}
	}
	return all, nil
}

// addSettings copies more into all. If a name has another value there already, it stops and returns that name.
func addSettings[V any](all, more map[string]V) (conflict string) {
	for _, name := range slices.Sorted(maps.Keys(more)) {
		if _, isTaken := all[name]; isTaken && layout.OptionText(all, name) != layout.OptionText(more, name) {
			return name
		}
		all[name] = more[name]
	}
	return ""
}

// fileName returns the last element of a path, so that a job's identity does not depend on where the file is kept.
func fileName(path string) string {
	return strings.ToValidUTF8(filepath.Base(storage.Absolute(path)), "?")
}
