package transforms

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/tokenizer"
)

func init() { registerDoFn[tokenizeFn]() }

// Tokenize turns PCollection<*document.Batch> into the same batches with tokens. Batches that
// have tokens already keep them. The rules are a language or a path, as for [tokenizer.Load],
// which each process loads once. It takes the options [WithLexicon], [WithSentences] and [SkippingFailures].
func Tokenize(s beam.Scope, rules string, batches beam.PCollection, options ...Option) beam.PCollection {
	chosen := settingsOf(options)
	fn := &tokenizeFn{JobID: chosen.jobID, Sentences: chosen.sentences, Skip: chosen.skipFailures, Windowed: isWindowed(batches)}
	fn.Rules = findJob(fn.JobID).chooseRules(s, rules, chosen.lexicon)
	return beam.ParDo(s.Scope("corpuspack.Tokenize"), fn, batches)
}

type tokenizeFn struct {
	JobID                     string
	Rules                     rulesChoice
	Sentences, Skip, Windowed bool

	rules *loadedRules
	queue ordered[*document.Batch]
}

func (fn *tokenizeFn) Setup(ctx context.Context) (err error) {
	job := findJob(fn.JobID)
	fn.rules, err = fn.Rules.load(ctx, job)
	return job.fail(document.Position{}, err)
}

func (fn *tokenizeFn) StartBundle(func(beam.EventTime, *document.Batch)) {
	fn.queue = newOrdered[*document.Batch](findJob(fn.JobID).workers, fn.Windowed)
}

func (fn *tokenizeFn) ProcessElement(ctx context.Context, time beam.EventTime, batch *document.Batch, emit func(beam.EventTime, *document.Batch)) error {
	job := findJob(fn.JobID)
	rules := fn.rules
	sentences := fn.Sentences
	skip := fn.Skip
	return fn.queue.add(ctx, time, func() (*document.Batch, error) {
		tokenized, err := rules.tokenize(batch, skip)
		if err == nil && sentences {
			tokenized, err = tokenizer.MarkSentences(tokenized)
		}
		return tokenized, job.fail(batch.Position, err)
	}, countingTokens(ctx, emit))
}

// tokenize leaves a batch that has tokens as it is. With skip, a document that fails is entered in the account.
func (l *loadedRules) tokenize(batch *document.Batch, skip bool) (*document.Batch, error) {
	if batch.Tokens() != nil {
		return batch, nil
	}
	t := l.take()
	defer l.give(t)
	tokenized, err := t.TokenizeBatch(batch)
	if err != nil && skip {
		return t.TokenizeBatch(withoutFailures(t, batch))
	}
	return tokenized, err
}

func withoutFailures(t *tokenizer.Tokenizer, batch *document.Batch) *document.Batch {
	var failed document.Account
	kept := *batch.Filter(func(doc document.Doc) bool {
		_, err := t.Tokenize(doc.Text())
		if err != nil {
			failed.Skips = append(failed.Skips, document.Skip{ID: strings.Clone(doc.ID()), Cause: cmp.Or(errors.Unwrap(err), err).Error()})
		}
		return err == nil
	})
	kept.Account.Skips = slices.Concat(kept.Account.Skips, failed.Skips)
	return &kept
}

func (fn *tokenizeFn) FinishBundle(ctx context.Context, emit func(beam.EventTime, *document.Batch)) error {
	return fn.queue.drain(ctx, countingTokens(ctx, emit))
}

func countingTokens(ctx context.Context, emit func(beam.EventTime, *document.Batch)) func(beam.EventTime, *document.Batch) {
	return func(time beam.EventTime, batch *document.Batch) {
		tokensMade.Inc(ctx, int64(len(batch.Tokens().Words)))
		emit(time, batch)
	}
}
