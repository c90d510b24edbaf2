package transforms_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/transforms"
)

func listFolder(t *testing.T, folder string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(folder, "*"))
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

// The pipeline's context has no fence, as on a worker, so each step has to bring its own.
func TestNoStepCommitsForARunThatWasWithdrawn(t *testing.T) {
	h, settings := newHarness(t, "direct"), dataset.Settings{}
	for name, add := range map[string]func(s beam.Scope, folder string, batches beam.PCollection, in transforms.Option){
		"Write": func(s beam.Scope, folder string, batches beam.PCollection, in transforms.Option) {
			transforms.Write(s, folder, shardSize, transforms.Bind(s, batches), in)
		},
		"WriteMerged": func(s beam.Scope, folder string, batches beam.PCollection, in transforms.Option) {
			transforms.WriteMerged(s, folder, transforms.Bind(s, batches), in)
		},
		"WriteCodebook": func(s beam.Scope, folder string, batches beam.PCollection, in transforms.Option) {
			transforms.WriteCodebook(s, folder, transforms.MergeCounts(s, transforms.Count(s, batches)), in)
		},
		"WriteVocabulary": func(s beam.Scope, folder string, batches beam.PCollection, in transforms.Option) {
			transforms.WriteVocabulary(s, folder, 0, batches, in)
		},
		"WriteLabels": func(s beam.Scope, folder string, batches beam.PCollection, in transforms.Option) {
			transforms.WriteLabels(s, folder, batches, in)
		},
		"CollectShards": func(s beam.Scope, folder string, batches beam.PCollection, in transforms.Option) {
			inner := filepath.Join(folder, "inner")
			transforms.CollectShards(s, inner, h.plan, settings, transforms.Write(s, inner, shardSize, transforms.Bind(s, batches)), in)
		},
		"Deal": func(s beam.Scope, folder string, _ beam.PCollection, in transforms.Option) {
			finished := filepath.Join(folder, "inner")
			if _, err := h.runIn(t, finished, unchanged); err != nil {
				t.Fatal(err)
			}
			transforms.Deal(s, transforms.ShuffleOptions{Folder: finished, Plan: h.plan}, in)
		},
	} {
		job, run := beginJob(t, h.plan.Inputs())
		folder := run.Folder
		if err := errors.Join(run.Withdraw(t.Context()), os.Mkdir(filepath.Join(folder, "inner"), 0o700)); err != nil {
			t.Fatal(err)
		}
		before := listFolder(t, folder)
		p, s := beam.NewPipelineWithRoot()
		add(s, folder, transforms.Tokenize(s, "en", transforms.Read(s, h.plan)), transforms.InJob(job))
		_, err := beam.Run(t.Context(), h.runner, p)
		job.Close()
		if after := listFolder(t, folder); !strings.Contains(fmt.Sprint(job.Cause(err)), "this run has been cancelled") || !slices.Equal(before, after) {
			t.Errorf("%s: got %.200v, and the folder has %q", name, job.Cause(err), after)
		}
	}
}
