package fence_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/internal/fence"
	"github.com/corpuspack/corpuspack/internal/storage"
)

func newRun(t *testing.T, folder string) (*fence.Lease, string) {
	t.Helper()
	lease, err := fence.Acquire(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { lease.Release(t.Context()) })
	id, _, err := lease.NewRun(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return lease, id
}

func TestFencesADisk(t *testing.T) { checkFence(t, t.TempDir()) }

func checkFence(t *testing.T, folder string) {
	commit := func(ctx context.Context, name string, meanwhile func() error) error {
		return storage.Commit(ctx, storage.Join(folder, name), func(w io.Writer) error {
			_, err := io.WriteString(w, name)
			return errors.Join(err, meanwhile())
		})
	}
	nothing := func() error { return nil }
	checkFenced := func(what string, err error) {
		t.Helper()
		if !errors.Is(err, fence.ErrFenced) {
			t.Errorf("%s: got %v", what, err)
		}
	}

	lease, firstID := newRun(t, folder)
	first := fence.Guard(t.Context(), folder, firstID)
	if err := commit(first, "kept", nothing); err != nil {
		t.Fatal(err)
	}
	var secondID string
	checkFenced("a commit during which the run is replaced", commit(first, "late", func() (err error) {
		secondID, _, err = lease.NewRun(t.Context())
		return err
	}))
	checkFenced("a removal by a run that was replaced", storage.Remove(first, storage.Join(folder, "kept")))

	second := fence.Guard(t.Context(), folder, secondID)
	// The run that was replaced must not take the new id with it.
	if err := errors.Join(fence.Withdraw(t.Context(), folder, firstID), commit(second, "new", nothing), fence.Withdraw(t.Context(), folder, secondID)); err != nil {
		t.Fatal(err)
	}
	checkFenced("a commit by a run that was withdrawn", commit(second, "inner/late", nothing))
	if names, err := storage.List(t.Context(), folder); !slices.Equal(names, []string{"kept", "new"}) {
		t.Errorf("the folder has %q: %v", names, err)
	}
}

func TestReplacesOnlyAnIDThatItKnows(t *testing.T) {
	for content, want := range map[string]string{
		`{"format":"corpuspack-run","version":1,"id":"MBQFXIZO5FGNLBWBKQFZTBRZ2A","host":"a","process":7,"started":"2026-01-02T03:04:05Z","renewals":3,"lease_seconds":30}`: "<nil>",
		`{"format":"corpuspack-run","version":2,"id":"A"}`: "a later release",
		`{"id":"mine"}`: "no manifest or record shows",
		``:              "no manifest or record shows",
	} {
		folder := t.TempDir()
		path := filepath.Join(folder, ".run.json")
		lease, err := fence.Acquire(t.Context(), folder)
		if err = errors.Join(err, os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
		_, displaced, err := lease.NewRun(t.Context())
		lease.Release(t.Context())
		after, readErr := os.ReadFile(path)
		isKept := readErr == nil && string(after) == content
		if !strings.Contains(fmt.Sprint(err), want) || isKept != (err != nil) || displaced != (err == nil) {
			t.Errorf("%s: got %v, and the file has %q", content, err, after)
		}
	}
}
