// Package cluster submits a pipeline to a runner, follows it and cancels it. Beam's own
// runners wait without a way to do the last two. The settings are Beam's usual flags.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"strings"
	"time"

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

// An Observer hears of a job that is not on the direct runner.
type Observer struct {
	Submitted func(id, howToCancel string)
	Counted   func(Counters)
}

// A job has been submitted.
type job interface {
	// wait returns once the job has ended, with an error unless it has succeeded.
	wait(ctx context.Context) error
	counters(ctx context.Context) (Counters, error)
	cancel(ctx context.Context) error
	describe() (id, howToCancel string)
	close()
}

// ErrStillRunning means that a job may go on, though nothing here is following it any more.
var ErrStillRunning = errors.New("the job may still be running")

var errCancelled = errors.New("the job was cancelled on the cluster; run the same command to go on from there")

// A Failure is a job that the runner has given up.
type Failure struct {
	id string
	// Report is all that the runner has said, which may have a step's own error in it.
	Report string
}

func (f *Failure) Error() string {
	return fmt.Sprintf("the job %s has failed (%s); see the runner's logs, and run the same command to go on from there", f.id, gist(f.Report))
}

// gist returns the last line of Beam's chain of causes.
func gist(report string) string {
	report, _, _ = strings.Cut(strings.TrimSpace(report), "\n\tat ") // Java's stack
	return fmt.Sprintf("%.300s", strings.TrimSpace(report[strings.LastIndexByte(report, '\n')+1:]))
}

const (
	// cancelLimit is how long a job is given to stop.
	cancelLimit = 20 * time.Second
	firstPoll   = 200 * time.Millisecond
)

// nextPoll slows down, since a service limits how often it is asked.
func nextPoll(interval time.Duration) time.Duration { return min(interval+interval/8, 10*time.Second) }

// Run runs a pipeline to its end. If ctx ends first, it cancels the job.
func Run(ctx context.Context, runner string, p *beam.Pipeline, o Observer) (_ Counters, err error) {
	var j job
	switch runner {
	case Direct:
		result, err := direct.Execute(ctx, p)
		if err != nil {
			return nil, err
		}
		return countersOf(result.Metrics()), nil
	case Dataflow:
		j, err = submitToDataflow(ctx, p)
	default:
		j, err = submitToJobServer(ctx, runner, p)
	}
	if err != nil {
		return nil, err
	}
	defer j.close()
	o.Submitted(j.describe())
	return follow(ctx, j, o.Counted)
}

func follow(ctx context.Context, j job, counted func(Counters)) (Counters, error) {
	waiting, stopWaiting := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWaiting()
	ended := make(chan error, 1)
	go func() { ended <- j.wait(waiting) }()
	for interval := firstPoll; ; interval = nextPoll(interval) {
		select {
		case <-time.After(interval):
			if counters, err := j.counters(ctx); err == nil {
				counted(counters)
			}
		case err := <-ended:
			counters, _ := j.counters(ctx) // the job's result does not depend on them
			return counters, err
		case <-ctx.Done():
			return nil, cmp.Or(stop(waiting, j, ended), ctx.Err())
		}
	}
}

// stop waits for the end, so that no worker writes to a folder that has been unlocked.
func stop(ctx context.Context, j job, ended <-chan error) error {
	limited, release := context.WithTimeout(ctx, cancelLimit)
	defer release()
	if err := j.cancel(limited); err != nil {
		return lostTouch(j, err)
	}
	select {
	case <-ended:
		return nil
	case <-limited.Done():
		return lostTouch(j, errors.New("it has been told to stop, which can take minutes"))
	}
}

func lostTouch(j job, cause error) error {
	id, howToCancel := j.describe()
	return fmt.Errorf("%w as %s (%.200s); %s", ErrStillRunning, id, cause.Error(), howToCancel)
}

// jobName is unique, since Dataflow allows one running job of a name.
func jobName() string {
	if *jobopts.JobName != "" {
		return *jobopts.JobName
	}
	return strings.Replace(time.Now().UTC().Format("corpuspack-20060102-150405.000000"), ".", "-", 1)
}
