package transforms

import (
	"errors"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
)

func init() {
	registerElement[readFailure]()
	registerDoFn[failFn]()
	beam.RegisterFunction(noFailures)
}

// A readFailure is bad input. A runner takes splits in any order, so they are gathered before one is chosen.
type readFailure struct {
	At      document.Position
	Message string
}

// earliest returns the error for the first of some failures, or nil if there are none.
func earliest(failures func(*readFailure) bool) error {
	all := slices.Collect(values(failures))
	if len(all) == 0 {
		return nil
	}
	first := slices.MinFunc(all, func(a, b readFailure) int { return comparePositions(a.At, b.At) })
	return errors.New(first.Message)
}

// FailAtEarliest fails the pipeline if the last [Read] or a step after it has found a fault, with the one that is
// earliest in the input. Without it, whichever of those steps ends first would give its own.
func FailAtEarliest(s beam.Scope, options ...Option) {
	id := jobID(options)
	failAt(s.Scope("corpuspack.FailAtEarliest"), id, findJob(id).readFailures(s))
}

func failAt(s beam.Scope, jobID string, failures beam.SideInput) {
	beam.ParDo0(s, &failFn{JobID: jobID}, beam.Impulse(s), failures)
}

type failFn struct{ JobID string }

func (fn *failFn) ProcessElement(_ []byte, failures func(*readFailure) bool) error {
	return findJob(fn.JobID).fail(afterInput, earliest(failures))
}

// A lastRead is the failures of the [Read] that was last added to a graph, in the scope that it was given.
type lastRead struct {
	scope    beam.Scope
	failures beam.PCollection
}

func (j *Job) noteRead(s beam.Scope, failures beam.PCollection) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.read = lastRead{s, failures}
}

// noteFailures adds those of a step that follows the last [Read], so that the earliest of both fails the pipeline.
func (j *Job) noteFailures(s beam.Scope, failures beam.PCollection) beam.SideInput {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.read.scope == s {
		failures = beam.Flatten(s, j.read.failures, failures)
		j.read.failures = failures
	}
	return beam.SideInput{Input: failures}
}

// readFailures is a side input for the steps that need all the input. Without it, one on a cluster might
// store what it made of a part, or report a gap in place of its cause. It is empty unless s is the scope of a [Read].
func (j *Job) readFailures(s beam.Scope) beam.SideInput {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.read.scope == s {
		return beam.SideInput{Input: j.read.failures}
	}
	return beam.SideInput{Input: beam.ParDo(s, noFailures, beam.Impulse(s))}
}

func noFailures([]byte, func(readFailure)) {}
