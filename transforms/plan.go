package transforms

import (
	"bytes"
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/status"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// maxInlinePlan is the most of a plan that a DoFn carries itself. Clusters limit the size of a graph.
const maxInlinePlan = 64 << 10

// A planSetting is a plan as a DoFn carries it: encoded, or as the path of a file that has the same bytes.
type planSetting struct{ Encoded, Path []byte }

// newPlanSetting encodes a plan once for all the DoFns of a pipeline. If it is large and the job has a run, it is left for [Job.StorePlans].
func newPlanSetting(s beam.Scope, plan *input.Plan, options []Option) planSetting {
	chosen := settingsOf(options)
	if known, found := graphOf(s).plans[plan]; found {
		return known
	}
	setting := planSetting{Encoded: encodeSetting(plan)}
	if len(setting.Encoded) > maxInlinePlan && chosen.run.ID != "" {
		job, path := findJob(chosen.jobID), storage.Join(chosen.run.Folder, status.NewName(status.Plan))
		job.mu.Lock()
		defer job.mu.Unlock()
		job.unstoredPlans[path] = setting.Encoded
		setting = planSetting{Path: []byte(path)}
		graphOf(s).plans[plan] = setting
	}
	return setting
}

func (p planSetting) load(ctx context.Context) (*input.Plan, error) {
	if p.Path != nil {
		var err error
		if p.Encoded, err = storage.ReadFile(ctx, string(p.Path)); err != nil {
			return nil, err
		}
	}
	return decodeSetting[*input.Plan](p.Encoded)
}

// StorePlans commits the large plans of a job's transforms in the folder of its run, from which the workers read them.
// If the job has a run, call it after building each pipeline, and before running that.
func (j *Job) StorePlans(ctx context.Context) error {
	j.mu.Lock()
	plans := j.unstoredPlans
	j.unstoredPlans = map[string][]byte{}
	j.mu.Unlock()
	for path, encoded := range plans {
		if err := storage.Commit(j.currentRun().Fence(ctx), path, layout.Writing(bytes.NewReader(encoded))); err != nil {
			return err
		}
	}
	return nil
}
