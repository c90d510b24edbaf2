package transforms_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	pipepb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/pipeline_v1"
	"google.golang.org/protobuf/proto"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/transforms"
)

// beginJob returns a job with a run in a new folder.
func beginJob(t *testing.T, inputs []dataset.Input) (job *transforms.Job, run dataset.Run) {
	t.Helper()
	folder := t.TempDir()
	unlock, err := dataset.Lock(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(unlock)
	begun, err := dataset.Begin(t.Context(), folder, dataset.Job{Inputs: inputs})
	if err != nil {
		t.Fatal(err)
	}
	job = transforms.NewJob(2)
	t.Cleanup(job.Close)
	job.SetRun(begun.Run)
	return job, begun.Run
}

func mainGraph(job *transforms.Job, folder string, plan *input.Plan) *beam.Pipeline {
	p, s := beam.NewPipelineWithRoot()
	in := transforms.InJob(job)
	pieces := transforms.Bind(s, transforms.Tokenize(s, "en", transforms.Read(s, plan, in), in), in)
	transforms.CollectShards(s, folder, plan, dataset.Settings{}, transforms.Write(s, folder, shardSize, pieces, in), in)
	return p
}

func TestAPlanOfAMillionFilesMakesASmallGraph(t *testing.T) {
	plan := &input.Plan{Splits: make([]input.Split, 1_000_000)}
	for i := range plan.Splits {
		name := fmt.Sprint("corpus/", i)
		plan.Splits[i] = input.Split{Number: i, Files: []input.File{{Path: name, Name: name, Size: int64(i)}}}
	}
	job, run := beginJob(t, nil)
	p := mainGraph(job, run.Folder, plan)
	transforms.Gather(p.Root(), transforms.ShuffleOptions{Folder: run.Folder, Plan: plan}, transforms.InJob(job))
	if err := job.StorePlans(t.Context()); err != nil {
		t.Fatal(err)
	}
	edges, _, err := p.Build()
	if err != nil {
		t.Fatal(err)
	}
	model, err := graphx.Marshal(edges, &graphx.Options{Environment: &pipepb.Environment{}})
	if t.Logf("%d bytes", proto.Size(model)); err != nil || proto.Size(model) > 100_000 {
		t.Errorf("the graph has %d bytes: %v", proto.Size(model), err)
	}
}

func TestALargePlanReachesTheWorkersAsAFileOrInTheGraph(t *testing.T) {
	plan, random := newHarness(t, "direct").plan, rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		plan.Warnings = append(plan.Warnings, fmt.Sprint(random.Uint64()))
	}
	for _, wantFiles := range []int{1, 0} {
		job, run := beginJob(t, plan.Inputs())
		p := mainGraph(job, run.Folder, plan)
		if wantFiles > 0 {
			if err := job.StorePlans(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		if stored := strings.Count(fmt.Sprint(listFolder(t, run.Folder)), ".run-plan-"); stored != wantFiles {
			t.Errorf("the plan is stored %d times", stored)
		}
		if _, err := beam.Run(t.Context(), "direct", p); err != nil {
			t.Fatal(job.Cause(err))
		}
		if m, err := dataset.ReadManifest(t.Context(), run.Folder); err != nil || m.Documents != lines {
			t.Errorf("got %v: %v", m, err)
		}
	}
}
