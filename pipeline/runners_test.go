package pipeline

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/corpuspack/corpuspack/input"
)

// Otherwise a cluster would give another match_file than a local run, and could not append to its folder.
func TestTestSetsKeepTheirNamesInAnotherWorkingFolder(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "project")
	if err := os.MkdirAll(filepath.Join(folder, "sets"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"a.txt", "sets/b.txt"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte("A text."), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for path, want := range map[string][]string{
		"a.txt": {"a.txt"}, "*.txt": {"a.txt"}, ".": {"a.txt", "sets/b.txt"}, "sets/": {"sets/b.txt"},
		"sets/*": {"sets/b.txt"}, "*/b.txt": {"sets/b.txt"}, "../project/*.txt": {"project/a.txt"},
	} {
		t.Chdir(folder)
		for _, spelling := range []string{path, absoluteAsSpelled(path)} {
			plan, err := input.NewPlan(t.Context(), []string{spelling}, input.Options{})
			if err != nil {
				t.Fatal(err)
			}
			var names []string
			for _, file := range plan.Files() {
				names = append(names, file.Name)
			}
			if !slices.Equal(names, want) {
				t.Errorf("%s: got %q, want %q", spelling, names, want)
			}
			t.Chdir(t.TempDir())
		}
	}
}
