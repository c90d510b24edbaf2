package resume_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/dataset/internal/resume"
	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/internal/layout"
)

func copyOfGolden(t *testing.T) (string, *manifest.Manifest) {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("../../../testdata/golden/v1")); err != nil {
		t.Fatal(err)
	}
	m, err := manifest.Read(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	return folder, m
}

// A manifest that was on its way when its run was replaced must not pass for the new run's.
func TestCommitTakesOnlyItsOwnManifestForARetry(t *testing.T) {
	folder, m := copyOfGolden(t)
	if err := resume.Commit(t.Context(), folder, m.Settings, m.Inputs, nil); err != nil {
		t.Errorf("a retry gives %v", err)
	}
	others := slices.Clone(m.Inputs)
	others[0].Name = "other.txt"
	otherSettings := manifest.Settings{Options: map[string]any{"tokenizer": "de"}}
	for _, err := range []error{resume.Commit(t.Context(), folder, m.Settings, others, nil), resume.Commit(t.Context(), folder, otherSettings, m.Inputs, nil)} {
		if !strings.Contains(fmt.Sprint(err), "another job has written its manifest here") {
			t.Errorf("got %v", err)
		}
	}
}

// The workers of a killed command may finish its append after the next command has made its plan.
func TestBeginRefusesAnAppendThatIsOutOfDate(t *testing.T) {
	folder, m := copyOfGolden(t)
	last := m.NextSplit() - 1
	job := resume.Job{Settings: m.Settings, Append: true, Inputs: []manifest.Input{{Name: "new.txt", Bytes: 1, Splits: [2]int{last, last}}}}
	if _, err := resume.Begin(t.Context(), folder, job); !strings.Contains(fmt.Sprint(err), "another job has changed it") {
		t.Errorf("got %v", err)
	}
}

func TestTheRemedyFitsTheDifference(t *testing.T) {
	for _, c := range []struct {
		want       string
		unfinished bool
		change     func(*resume.Job)
	}{
		{"pass --append to add it", false, func(j *resume.Job) { j.Inputs = append(j.Inputs, manifest.Input{Name: "new.txt"}) }},
		{"pass --force to replace it", false, func(j *resume.Job) { j.Inputs[0].Name = "what is new" }},
		{"put back what is missing", true, func(j *resume.Job) { j.Inputs = j.Inputs[:1] }},
		{`"input text"; pass --force to replace it`, true, func(j *resume.Job) { j.Inputs, j.Options["text-key"] = j.Inputs[:1], "input text" }},
	} {
		folder, m := copyOfGolden(t)
		job := resume.Job{Settings: m.Settings, Inputs: m.Inputs}
		if c.unfinished {
			folder = t.TempDir()
			_, err := resume.Begin(t.Context(), folder, job)
			if err = errors.Join(err, layout.WriteList(t.Context(), folder, layout.VocabularyName, []string{"a"})); err != nil {
				t.Fatal(err)
			}
		}
		c.change(&job)
		if _, err := resume.Begin(t.Context(), folder, job); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
