package storage_test

import (
	"errors"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/corpuspack/corpuspack/internal/commit"
	"github.com/corpuspack/corpuspack/internal/storage"
)

func TestCommitIsAllOrNothing(t *testing.T) {
	folder := storage.Join(t.TempDir(), "new")
	path, errBroken := storage.Join(folder, "file"), errors.New("broken")
	for _, c := range []struct {
		content string
		err     error
	}{{"kept", nil}, {"abandoned", errBroken}} {
		err := storage.Commit(t.Context(), path, func(w io.Writer) error {
			names, err := storage.List(t.Context(), folder)
			if target, _ := commit.Unfinished(names[0]); target != "file" {
				t.Errorf("while writing, the folder holds %v", names)
			}
			_, writeErr := io.WriteString(w, c.content)
			return errors.Join(err, writeErr, c.err)
		})
		names, _ := storage.List(t.Context(), folder)
		if content, _ := os.ReadFile(path); !errors.Is(err, c.err) || string(content) != "kept" || !slices.Equal(names, []string{"file"}) {
			t.Errorf("writing %q gave %v and left %q among %v", c.content, err, content, names)
		}
	}
}
