package transforms

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
)

// An Option configures a transform. Every transform takes [InJob], and each other option says what it is for.
// [Apply], [Encode], [Arrange] and [WriteWindows] panic on an option that is not for them. The other transforms log a warning and ignore it.
type Option func(*settings)

// option returns an Option that is valid for the transforms that usedBy lists, with spaces between their names.
func option(name, usedBy string, set func(*settings)) Option {
	return func(s *settings) {
		if set(s); !slices.Contains(strings.Fields(usedBy), s.transform) {
			s.unusable = name
		}
	}
}

// InJob makes a transform part of a job.
func InJob(j *Job) Option { return func(s *settings) { s.jobID, s.run = j.id, j.currentRun() } }

// ReportingProgress makes [Read] and [Gather], in other processes than their job's, leave their progress
// in the folder of its run, for [Job.ReportedProgress]. It is for runners whose counters are not live.
func ReportingProgress() Option {
	return option("ReportingProgress", "Read Gather", func(s *settings) { s.reportsProgress = true })
}

// OnlyAttrs makes [Encode], [Bind], [Pack] and [Count] take exactly these columns, in place of
// those that each batch has. The manifest lists any that had values and were dropped.
func OnlyAttrs(attrs document.AttrSet) Option {
	return option("OnlyAttrs", "Encode Bind Pack Count", func(s *settings) { s.columns = columnChoice{attrs, true} })
}

// AtLeastAttrs makes [Encode], [Bind], [Pack] and [Count] add empty columns to the batches that lack some of these.
func AtLeastAttrs(attrs document.AttrSet) Option {
	return option("AtLeastAttrs", "Encode Bind Pack Count", func(s *settings) { s.columns = columnChoice{attrs, false} })
}

// LabelColumns tells [Encode] the kinds of label that get columns in jsonl and parquet, whose shards must all have
// the same. A document that has another kind fails it. [input.Plan.LabelKinds] finds those of an input.
func LabelColumns(kinds document.LabelKinds) Option {
	return option("LabelColumns", "Encode", func(s *settings) { s.labelColumns = kinds })
}

// WithLexicon gives [Tokenize], or a [Read] with [LimitingAfter], the path of a saved lexicon, as [tokenizer.Rules.WithLexicon] uses it.
func WithLexicon(path string) Option {
	return option("WithLexicon", "Tokenize Read", func(s *settings) { s.lexicon = path })
}

// WithSentences makes [Tokenize] mark sentences, as [tokenizer.MarkSentences] does.
func WithSentences() Option {
	return option("WithSentences", "Tokenize", func(s *settings) { s.sentences = true })
}

// SkippingFailures makes [Tokenize] enter a document that it cannot tokenize in its batch's account, instead of failing.
func SkippingFailures() Option {
	return option("SkippingFailures", "Tokenize", func(s *settings) { s.skipFailures = true })
}

// WritingTo makes [Read] fail at once on a worker that cannot see a folder, which [dataset.Begin] has readied.
func WritingTo(folder string) Option {
	return option("WritingTo", "Read", func(s *settings) { s.begunFolder = folder })
}

// FailingLater makes [Read] and any step leave their faults to a [FailAtEarliest] that is added to the
// pipeline after them, in any scope. If none is, each fails the pipeline at its first fault.
func FailingLater() Option {
	return option("FailingLater", "Read Apply Tokenize Filter HoldOut Label Cut AttachVectors AttachRows FindDuplicates Encode Bind Pack", func(s *settings) { s.failLater = true })
}

// failingAtOnce makes a step fail the pipeline at its first fault, unless it also has [FailingLater]. It is for the
// transforms that are used on unbounded streams, where nothing can wait for all the faults.
func failingAtOnce(s *settings) { s.failAtOnce = true }

// oneAtATime makes a step work on one batch at a time. It is for work that may not be safe on several goroutines.
func oneAtATime(s *settings) { s.serial = true }

// Resuming makes [Write] go on from the shards that a folder has. The plan must have been given to [input.Plan.Resume].
func Resuming(begun *dataset.Begun) Option {
	return option("Resuming", "Write", func(s *settings) { s.begun = begun })
}

type settings struct {
	jobID string
	run   dataset.Run

	begun                   *dataset.Begun
	begunFolder, lexicon    string
	sentences, skipFailures bool
	failLater, failAtOnce   bool
	reportsProgress, serial bool
	groupsByShuffle         bool
	limitAfter              *limitCheck
	columns                 columnChoice
	labelColumns            document.LabelKinds

	// unusable is the name of an option that is not for the transform.
	transform, unusable string
}

// checkOptions fails if any option is not for a transform.
func checkOptions(transform string, options []Option) error {
	s := settings{transform: transform}
	for _, apply := range options {
		apply(&s)
	}
	if s.unusable != "" {
		return fmt.Errorf("transforms.%s cannot use the option %s; give it to the transform that it is for", transform, s.unusable)
	}
	return nil
}

// mustUseAll panics on an option that is not for a transform, as Beam does on any graph that is wired wrongly.
func mustUseAll(transform string, options []Option) {
	if err := checkOptions(transform, options); err != nil {
		panic(err)
	}
}

// enter opens a transform's scope. It only warns of an option that is not for the
// transform, since released programs may give one list of options to all of them.
func enter(s beam.Scope, transform string, options []Option) beam.Scope {
	if err := checkOptions(transform, options); err != nil {
		slog.Warn(err.Error())
	}
	return s.Scope("corpuspack." + transform)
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

// runOf returns what a DoFn has to carry so that it commits files only while its run owns the folder.
func runOf(options []Option) runSetting {
	run := settingsOf(options).run
	return runSetting{[]byte(run.Folder), run.ID}
}
