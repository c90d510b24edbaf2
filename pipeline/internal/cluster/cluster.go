// Package cluster submits a pipeline to a runner, follows it and cancels it. Beam's own
// runners wait without a way to do the last two. The settings are Beam's usual flags.
package cluster

import (
	"context"
	"flag"
	"fmt"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/metrics"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/jobopts"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/direct" //nolint:staticcheck // deprecated, but the only local runner that opens no port

	"github.com/corpuspack/corpuspack/transforms"
)

// The runners.
const (
	Direct   = "direct"
	Prism    = "prism"
	Flink    = "flink"
	Dataflow = "dataflow"
)

// The environments of workers, as --environment_type names them.
const (
	loopback = "LOOPBACK"
	process  = "PROCESS"
	external = "EXTERNAL"
	docker   = "DOCKER"
)

func environment(runner string) string {
	switch given := strings.ToUpper(*jobopts.EnvironmentType); {
	case runner == Direct:
		return loopback
	case given != "":
		return given
	case runner == Prism:
		return loopback
	default:
		return docker
	}
}

// InProcess reports whether a runner's workers are this process.
func InProcess(runner string) bool { return environment(runner) == loopback }

// MayShareDisks reports whether a runner's workers could see a local path.
func MayShareDisks(runner string) bool { return environment(runner) != docker }

func flagValue(name string) string { return flag.Lookup(name).Value.String() }

// Check reports what is wrong with Beam's flags for a runner. It makes no request.
func Check(runner string) (err error) {
	switch env := environment(runner); {
	case runner == Direct:
		return nil
	case runner != Prism && runner != Flink && runner != Dataflow:
		return fmt.Errorf("--runner %q is not known; use %s, %s, %s or %s", runner, Direct, Prism, Flink, Dataflow)
	case env != loopback && env != process && env != external && env != docker:
		return fmt.Errorf("--environment_type %q is not known; use %s, %s, %s or %s", *jobopts.EnvironmentType, docker, process, external, loopback)
	case runner == Dataflow:
		err = checkDataflow()
	default:
		err = checkPortable(runner)
	}
	if err == nil {
		_, _, err = workerBinary(runner)
	}
	return err
}

// Warnings are about flags that [Check] has passed.
func Warnings(runner string) []string {
	if _, warning, _ := workerBinary(runner); warning != "" {
		return []string{warning}
	}
	return nil
}

// Counters are those of the transforms, by name.
type Counters map[string]int64

func countersOf(results metrics.Results) Counters {
	counters := Counters{}
	for _, counter := range results.AllMetrics().Counters() {
		if counter.Namespace() == transforms.CounterNamespace {
			counters[counter.Name()] += counter.Result()
		}
	}
	return counters
}

// RunHere runs a pipeline on the direct runner.
func RunHere(ctx context.Context, p *beam.Pipeline) (Counters, error) {
	result, err := direct.Execute(ctx, p)
	if err != nil {
		return nil, err
	}
	return countersOf(result.Metrics()), nil
}

// A Submission says where a pipeline is to run, and who is told of it.
type Submission struct {
	Runner string
	// FlinkREST is the address of Flink's REST API, if it is known.
	FlinkREST string
	// Withdraw keeps the job's workers from committing anything more.
	Withdraw  func(context.Context) error
	Submitted func(id, howToCancel string)
	Counted   func(Counters)
}

// Run submits a pipeline, and follows it to its end. If ctx ends first, it stops the job.
func Run(ctx context.Context, p *beam.Pipeline, s Submission) (_ Counters, err error) {
	var j job
	if s.Runner == Dataflow {
		j, err = submitToDataflow(ctx, p)
	} else {
		j, err = submitToJobServer(ctx, p, s)
	}
	if err != nil {
		return nil, err
	}
	defer j.close()
	s.Submitted(j.describe())
	return follow(ctx, j, s)
}
