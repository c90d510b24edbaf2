package transforms

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/status"
)

func init() {
	registerElement[failure]()
	registerDoFn[failFn]()
	registerDoFn[reportFaultFn]()
	beam.RegisterFunction(noFailures)
	beam.RegisterFunction(copyFailure)
}

// A failure is a fault in the input, as data. A runner takes splits in any order, so failures are gathered before one is chosen.
type failure struct {
	At      document.Position
	Message string
}

// earliest returns the error for the first of some failures, or nil if there are none.
func earliest(failures func(*failure) bool) error {
	all := slices.Collect(values(failures))
	if len(all) == 0 {
		return nil
	}
	first := slices.MinFunc(all, func(a, b failure) int { return cmp.Or(a.At.Compare(b.At), strings.Compare(a.Message, b.Message)) })
	return errors.New(first.Message)
}

// FailAtEarliest fails the pipeline if any [Read] or step that is in it so far, in any scope, has found a fault,
// with the one that is earliest in the input. Without it, whichever of those steps ends first would give its own.
func FailAtEarliest(s beam.Scope, options ...Option) {
	failAtEarliest(enter(s, "FailAtEarliest", options), jobID(options))
}

func failAtEarliest(s beam.Scope, jobID string) {
	g := graphOf(s)
	if !g.failures.IsValid() {
		return
	}
	for _, failsLater := range g.waiting {
		*failsLater = true
	}
	g.waiting = nil
	beam.ParDo0(s, &failFn{JobID: jobID}, beam.Impulse(s), failuresSoFar(s))
}

type failFn struct{ JobID string }

func (fn *failFn) ProcessElement(_ []byte, failures func(*failure) bool) error {
	return findJob(fn.JobID).fail(afterInput, earliest(failures))
}

// noteFailures adds the failures of a DoFn to those of its pipeline. It sets the DoFn's failsLater only once
// another DoFn has been added to take them, so that a missing [FailAtEarliest] cannot lose any.
func noteFailures(s beam.Scope, failures beam.PCollection, failsLater *bool, options []Option) {
	if run := runOf(options); run.ID != "" {
		failures = beam.ParDo(s, &reportFaultFn{JobID: jobID(options), Run: run}, failures)
	}
	g := graphOf(s)
	if g.failures.IsValid() {
		failures = beam.Flatten(s, g.failures, failures)
	}
	g.failures = failures
	g.waiting = append(g.waiting, failsLater)
	if !settingsOf(options).failLater {
		failAtEarliest(s, jobID(options))
	}
}

// failuresSoFar returns the failures of the pipeline's steps, as a side input for a DoFn that needs all the input.
// Without it, such a DoFn on a cluster might store a result made from part of the input, or report a gap instead of its
// cause.
func failuresSoFar(s beam.Scope) beam.SideInput {
	if failures := graphOf(s).failures; failures.IsValid() {
		return beam.SideInput{Input: failures}
	}
	return beam.SideInput{Input: beam.ParDo(s, noFailures, beam.Impulse(s))}
}

func noFailures([]byte, func(failure)) {}

// failuresForFusing is [failuresSoFar] for a DoFn whose main input is large. Prism starts a new stage at any DoFn that
// reads the output of a Flatten, even as a side input, so the main input would be shuffled. This puts a ParDo between them.
func failuresForFusing(s beam.Scope) beam.SideInput {
	return beam.SideInput{Input: beam.ParDo(s, copyFailure, failuresSoFar(s).Input)}
}

func copyFailure(f failure) failure { return f }

// maxFaultLength keeps a fault's file small.
const maxFaultLength = 8 << 10

// reportFaultFn makes a fault known as soon as a worker in another process has found it.
type reportFaultFn struct {
	JobID string
	Run   runSetting
}

// ProcessElement writes the fault to a status file. It ignores a failure to write, since the fault also reaches the end
// of the pipeline.
func (fn *reportFaultFn) ProcessElement(ctx context.Context, found failure, emit func(failure)) {
	if findJob(fn.JobID).isElsewhere() {
		short := failure{found.At, found.Message[:min(len(found.Message), maxFaultLength)]}
		_ = status.Write(fn.Run.fence(ctx), string(fn.Run.Folder), status.NewName(status.Fault), short)
	}
	emit(found)
}

// CollectFaults reads the faults that workers in other processes have found so far, so that [Job.Err] knows of them.
// It may be called while a pipeline runs, if the job has a run.
func (j *Job) CollectFaults(ctx context.Context) error {
	faults, err := status.Read[failure](ctx, j.currentRun().Folder, status.Fault)
	for _, fault := range faults {
		_ = j.fail(fault.At, errors.New(fault.Message))
	}
	return err
}
