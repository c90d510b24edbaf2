package transforms

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/layout"
)

// countBundle plays a cluster's runner, whose DoFns know no job.
func countBundle(t *testing.T, list listSetting, text string) (file countsFile) {
	t.Helper()
	doc, err := document.FromWords(strings.Fields(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	batch, _ := doc.Batch()
	fn := &countStringsFn{List: list}
	fn.StartBundle(nil)
	if err := errors.Join(fn.ProcessElement(batch, nil), fn.FinishBundle(t.Context(), func(f countsFile) { file = f })); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestAVocabularyAddsUpTheBundlesThatTheRunnerHasKept(t *testing.T) {
	list := listSetting{JobID: "on another machine", Folder: []byte(t.TempDir()), Most: 3}
	files := []countsFile{countBundle(t, list, "d d c a"), countBundle(t, list, "b b c"), countBundle(t, list, "c e")}
	countBundle(t, list, "e e e e") // an attempt that was discarded
	if got, err := (&writeListFn{List: list}).commonest(t.Context(), files); err != nil || !slices.Equal(got, []string{"c", "b", "d"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAJobThatResumesRemovesTheCountsThatWereLeft(t *testing.T) {
	folder := t.TempDir()
	counts := func() []string {
		paths, _ := filepath.Glob(filepath.Join(folder, layout.CountsPrefix+"*"))
		return paths
	}
	begin := func() {
		if _, err := dataset.Begin(t.Context(), folder, dataset.Job{}); err != nil {
			t.Fatal(err)
		}
	}
	begin()
	countBundle(t, listSetting{Folder: []byte(folder), JobID: "on another machine"}, "a")
	if len(counts()) == 0 {
		t.Fatal("the bundle has left no counts")
	}
	begin()
	if left := counts(); len(left) > 0 {
		t.Errorf("the folder has %q", left)
	}
}
