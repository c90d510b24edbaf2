package transforms

import (
	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
)

// An Option configures a transform. Every transform takes options, and ignores those that are not for it.
type Option func(*settings)

// InJob makes a transform part of a job.
func InJob(j *Job) Option { return func(s *settings) { s.jobID, s.run = j.id, j.currentRun() } }

// ReportingProgress makes [Read] and [Gather], in other processes than their job's, leave their progress
// in the folder of its run, for [Job.ReportedProgress]. It is for runners whose counters are not live.
func ReportingProgress() Option { return func(s *settings) { s.reportsProgress = true } }

// OnlyAttrs makes [Bind], [Pack] and [Count] take exactly these columns, in place of
// those that each batch has. The manifest lists any that had values and were dropped.
func OnlyAttrs(attrs document.AttrSet) Option {
	return func(s *settings) { s.columns = columnChoice{attrs, true} }
}

// AtLeastAttrs makes [Bind], [Pack] and [Count] add empty columns to the batches that lack some of these.
func AtLeastAttrs(attrs document.AttrSet) Option {
	return func(s *settings) { s.columns = columnChoice{attrs, false} }
}

// WithLexicon gives [Tokenize] the path of a saved lexicon, as [tokenizer.Rules.WithLexicon] uses it.
func WithLexicon(path string) Option { return func(s *settings) { s.lexicon = path } }

// WithSentences makes [Tokenize] mark sentences, as [tokenizer.MarkSentences] does.
func WithSentences() Option { return func(s *settings) { s.sentences = true } }

// SkippingFailures makes [Tokenize] enter a document that it cannot tokenize in its batch's account, instead of failing.
func SkippingFailures() Option { return func(s *settings) { s.skipFailures = true } }

// WritingTo makes [Read] fail at once on a worker that cannot see a folder, which [dataset.Begin] has readied.
func WritingTo(folder string) Option { return func(s *settings) { s.begunFolder = folder } }

// FailingLater makes [Read], [HoldOut], [Label] and [Cut] leave their faults to a [FailAtEarliest] that is added to the
// pipeline after them, in any scope. If none is, each fails the pipeline at its first fault.
func FailingLater() Option { return func(s *settings) { s.failLater = true } }

// Resuming makes [Write] go on from the shards that a folder has. The plan must have been given to [input.Plan.Resume].
func Resuming(begun *dataset.Begun) Option { return func(s *settings) { s.begun = begun } }

type settings struct {
	begun           *dataset.Begun
	begunFolder     string
	run             dataset.Run
	reportsProgress bool
	skipFailures    bool
	failLater       bool
	limitAfter      *laterSteps
	jobID, lexicon  string
	sentences       bool
	columns         columnChoice
}

func settingsOf(options []Option) settings {
	s := settings{jobID: sharedJob().id}
	for _, apply := range options {
		apply(&s)
	}
	return s
}

// jobID returns what a DoFn has to carry in order to find its job.
func jobID(options []Option) string { return settingsOf(options).jobID }

// runOf returns what a DoFn has to carry in order to be fenced.
func runOf(options []Option) runSetting {
	run := settingsOf(options).run
	return runSetting{[]byte(run.Folder), run.ID}
}

type columnChoice struct {
	Attrs document.AttrSet
	Only  bool
}

func (c columnChoice) apply(batch *document.Batch) (shaped *document.Batch, dropped document.AttrSet) {
	if batch.Tokens() == nil {
		return batch, 0 // the step refuses it
	}
	if !c.Only {
		c.Attrs |= batch.Tokens().Attrs()
	}
	return batch.WithAttrs(c.Attrs)
}
