package transforms

import (
	"context"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/tokenizer"
)

func init() { registerDoFn[tokenizeFn]() }

var tokensMade = beam.NewCounter(counterNamespace, "tokens")

// Tokenize turns PCollection<*document.Batch> into the same batches with tokens.
// Batches that have tokens already keep them. The language is as for [tokenizer.Load].
func Tokenize(s beam.Scope, language string, batches beam.PCollection, options ...Option) beam.PCollection {
	fn := &tokenizeFn{JobID: jobID(options), Language: language, Windowed: isWindowed(batches)}
	return beam.ParDo(s.Scope("corpuspack.Tokenize"), fn, batches)
}

type tokenizeFn struct {
	JobID, Language string
	Windowed        bool

	rules *tokenizer.Rules
	queue ordered[*document.Batch]
}

func (fn *tokenizeFn) Setup() (err error) {
	fn.rules, err = tokenizer.Load(fn.Language)
	return findJob(fn.JobID).fail(document.Position{}, err)
}

func (fn *tokenizeFn) StartBundle(func(beam.EventTime, *document.Batch)) {
	fn.queue = newOrdered[*document.Batch](findJob(fn.JobID).workers, fn.Windowed)
}

func (fn *tokenizeFn) ProcessElement(ctx context.Context, time beam.EventTime, batch *document.Batch, emit func(beam.EventTime, *document.Batch)) error {
	job, rules := findJob(fn.JobID), fn.rules
	return fn.queue.add(ctx, time, func() (*document.Batch, error) {
		if batch.Tokens() != nil {
			return batch, nil
		}
		t := job.tokenizers.take(rules)
		defer job.tokenizers.give(rules, t)
		tokenized, err := t.TokenizeBatch(batch)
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

// A tokenizerPool keeps warm caches between batches and bundles. A sync.Pool
// would drop them at a garbage collection.
type tokenizerPool struct {
	mu   sync.Mutex
	idle map[*tokenizer.Rules][]*tokenizer.Tokenizer
}

func (p *tokenizerPool) take(rules *tokenizer.Rules) *tokenizer.Tokenizer {
	p.mu.Lock()
	defer p.mu.Unlock()
	idle := p.idle[rules]
	if len(idle) == 0 {
		return tokenizer.New(rules)
	}
	p.idle[rules] = idle[:len(idle)-1]
	return idle[len(idle)-1]
}

func (p *tokenizerPool) give(rules *tokenizer.Rules, t *tokenizer.Tokenizer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.idle == nil {
		p.idle = map[*tokenizer.Rules][]*tokenizer.Tokenizer{}
	}
	p.idle[rules] = append(p.idle[rules], t)
}
