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

// maxInlinePlan is the largest encoded plan that a DoFn carries itself. Clusters limit the size of a graph.
const maxInlinePlan = 64 << 10

// A planSetting is a plan as a DoFn carries it: encoded, or as the path of a file that has the same bytes.
type planSetting struct{ Encoded, Path []byte }

// newPlanSetting encodes a plan. If it is large and the job has a run, the DoFns of a pipeline share one
// setting, which [Job.StorePlans] points to a file. Without that call, the plan stays in the graph.
func newPlanSetting(s beam.Scope, plan *input.Plan, options []Option) *planSetting {
	chosen := settingsOf(options)
	if known, found := graphOf(s).plans[plan]; found {
		return known
	}
	setting := &planSetting{Encoded: encodeSetting(plan)}
	if len(setting.Encoded) > maxInlinePlan && chosen.run.ID != "" {
		job := findJob(chosen.jobID)
		job.mu.Lock()
		defer job.mu.Unlock()
		job.unstoredPlans = append(job.unstoredPlans, setting)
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
// If the job has a run, call it after building each pipeline, and before running that. Otherwise they travel in the graph, which a cluster may find too large.
func (j *Job) StorePlans(ctx context.Context) error {
	j.mu.Lock()
	plans, run := j.unstoredPlans, j.run
	j.unstoredPlans = nil
	j.mu.Unlock()
	for _, plan := range plans {
		path := storage.Join(run.Folder, status.NewName(status.Plan))
		if err := storage.Commit(run.Fence(ctx), path, layout.Writing(bytes.NewReader(plan.Encoded))); err != nil {
			return err
		}
		*plan = planSetting{Path: []byte(path)}
	}
	return nil
}
