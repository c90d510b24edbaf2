package transforms

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/tokenizer"
)

func init() { registerDoFn[tokenizeFn]() }

var tokensMade = beam.NewCounter(counterNamespace, "tokens")

// Tokenize turns PCollection<*document.Batch> into the same batches with tokens. Batches that
// have tokens already keep them. The rules are a language or a path, as for [tokenizer.Load],
// which each process loads once. It takes the options [WithLexicon] and [WithSentences].
func Tokenize(s beam.Scope, rules string, batches beam.PCollection, options ...Option) beam.PCollection {
	chosen := settingsOf(options)
	fn := &tokenizeFn{JobID: chosen.jobID, Rules: []byte(rules), Lexicon: []byte(chosen.lexicon), Sentences: chosen.sentences, Windowed: isWindowed(batches)}
	return beam.ParDo(s.Scope("corpuspack.Tokenize"), fn, batches)
}

type tokenizeFn struct {
	JobID               string
	Rules, Lexicon      []byte
	Sentences, Windowed bool

	rules *tokenizer.Rules
	queue ordered[*document.Batch]
}

func (fn *tokenizeFn) Setup(ctx context.Context) (err error) {
	job := findJob(fn.JobID)
	fn.rules, _, err = job.Rules(ctx, string(fn.Rules), string(fn.Lexicon))
	return job.fail(document.Position{}, err)
}

func (fn *tokenizeFn) StartBundle(func(beam.EventTime, *document.Batch)) {
	fn.queue = newOrdered[*document.Batch](findJob(fn.JobID).workers, fn.Windowed)
}

func (fn *tokenizeFn) ProcessElement(ctx context.Context, time beam.EventTime, batch *document.Batch, emit func(beam.EventTime, *document.Batch)) error {
	job, rules, sentences := findJob(fn.JobID), fn.rules, fn.Sentences
	return fn.queue.add(ctx, time, func() (tokenized *document.Batch, err error) {
		if tokenized = batch; batch.Tokens() == nil {
			t := job.tokenizers.take(rules)
			defer job.tokenizers.give(rules, t)
			tokenized, err = t.TokenizeBatch(batch)
		}
		if err == nil && sentences {
			tokenized, err = tokenizer.MarkSentences(tokenized)
		}
		return tokenized, job.fail(batch.Position, err)
	}, countingTokens(ctx, emit))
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
