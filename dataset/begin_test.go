package dataset_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/dataset"
)

func copyOfGolden(t *testing.T) (string, *dataset.Manifest) {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("../testdata/golden/v1")); err != nil {
		t.Fatal(err)
	}
	m, err := dataset.ReadManifest(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	return folder, m
}

// A manifest that was on its way when its run was replaced must not pass for the new run's.
func TestCommitTakesOnlyItsOwnManifestForARetry(t *testing.T) {
	folder, m := copyOfGolden(t)
	if err := dataset.Commit(t.Context(), folder, m.Settings, m.Inputs, nil); err != nil {
		t.Errorf("a retry gives %v", err)
	}
	others := slices.Clone(m.Inputs)
	others[0].Name = "other.txt"
	otherSettings := dataset.Settings{Options: map[string]any{"tokenizer": "de"}}
	for _, err := range []error{dataset.Commit(t.Context(), folder, m.Settings, others, nil), dataset.Commit(t.Context(), folder, otherSettings, m.Inputs, nil)} {
		if !strings.Contains(fmt.Sprint(err), "another job has written its manifest here") {
			t.Errorf("got %v", err)
		}
	}
}

// The workers of a killed command may finish its append after the next command has made its plan.
func TestBeginRefusesAnAppendThatIsOutOfDate(t *testing.T) {
	folder, m := copyOfGolden(t)
	last := m.NextSplit() - 1
	job := dataset.Job{Settings: m.Settings, Append: true, Inputs: []dataset.Input{{Name: "new.txt", Bytes: 1, Splits: [2]int{last, last}}}}
	if _, err := dataset.Begin(t.Context(), folder, job); !strings.Contains(fmt.Sprint(err), "another job has changed it") {
		t.Errorf("got %v", err)
	}
}
