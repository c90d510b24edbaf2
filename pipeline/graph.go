package pipeline

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/pipeline/internal/cluster"
	"github.com/corpuspack/corpuspack/transforms"
)

const (
	progressInterval = 100 * time.Millisecond
	// sampleBytes bounds the memory of counting. More text adds little to a codebook.
	sampleBytes = 128_000_000
)

func (r *run) execute(ctx context.Context) (_ cluster.Counters, err error) {
	if r.readsTwice() && !r.isPart {
		removeCopies, err := r.plan.Spool(ctx, r.Output)
		defer removeCopies()
		if err != nil {
			return nil, err
		}
	}
	if r.findsLabels() {
		if err := r.findLabels(ctx); err != nil {
			return nil, err
		}
	}
	if r.Holdout > 0 && r.side == "" {
		return r.holdOut(ctx)
	}
	if err = r.makeCodebook(ctx); err == nil {
		err = r.makeVocabulary(ctx)
	}
	if err != nil {
		return nil, err
	}
	sum := cluster.Counters{}
	p, s := beam.NewPipelineWithRoot()
	if !r.Shuffle {
		r.write(s, r.prepared(s, r.plan))
	} else if dealt, err := r.deal(ctx, sum); err != nil {
		return nil, err
	} else {
		r.write(s, transforms.Gather(s, dealt, transforms.InJob(r.job)))
	}
	counters, err := r.runPipeline(ctx, p, false)
	addCounters(sum, counters)
	return sum, err
}

func (r *run) readsTwice() bool {
	countsWords := r.Format == dataset.Pack && r.codebook == nil && !r.begun.HasCodebook || r.hasOwnRows() && r.Lexicon == "" && !r.begun.HasVocabulary
	return countsWords || r.findsLabels() || r.Holdout > 0
}

func (r *run) makeCodebook(ctx context.Context) error {
	switch {
	case r.Format != dataset.Pack || r.begun.HasCodebook:
		return nil
	case r.codebook != nil:
		return dataset.WriteCodebook(ctx, r.Output, r.codebook)
	default:
		return r.count(ctx)
	}
}

// write adds the steps from tokenized batches to the manifest.
func (r *run) write(s beam.Scope, batches beam.PCollection) {
	in := transforms.InJob(r.job)
	if r.Vectors.Path != "" {
		batches = transforms.AttachVectors(s, r.Vectors, batches, in)
	} else if r.hasOwnRows() {
		batches = transforms.AttachRows(s, r.Output, batches, in)
	}
	var pieces beam.PCollection
	if r.Format == dataset.Pack {
		pieces = transforms.Pack(s, dataset.CodebookPath(r.Output), batches, in, r.attrs)
	} else {
		pieces = transforms.Bind(s, batches, in, r.attrs)
	}
	var records beam.PCollection
	if r.Merge {
		records = transforms.WriteMerged(s, r.Output, pieces, in)
	} else {
		records = transforms.Write(s, r.Output, r.ShardSize, pieces, in, transforms.Resuming(r.begun))
	}
	transforms.CollectShards(s, r.Output, r.plan, r.shape, records, in)
}

func (r *run) tokenize(s beam.Scope, batches beam.PCollection) beam.PCollection {
	options := []transforms.Option{transforms.InJob(r.job), transforms.WithLexicon(r.Lexicon)}
	if r.Sentences {
		options = append(options, transforms.WithSentences())
	}
	if r.Input.SkipErrors {
		options = append(options, transforms.SkippingFailures())
	}
	return transforms.Tokenize(s, r.Tokenizer, batches, options...)
}

// count makes the codebook in a pipeline of its own. As a side input it would
// make the local runners hold the whole corpus until it was ready.
func (r *run) count(ctx context.Context) error {
	p, s := beam.NewPipelineWithRoot()
	in := transforms.InJob(r.job)
	batches := r.prepared(s, r.plan.Sample(sampleBytes))
	transforms.WriteCodebook(s, r.Output, transforms.MergeCounts(s, transforms.Count(s, batches, in, r.attrs)), in)
	_, err := r.runPipeline(ctx, p, true)
	return err
}

func (r *run) runPipeline(ctx context.Context, p *beam.Pipeline, counting bool) (cluster.Counters, error) {
	before := r.job.Progress()
	var elsewhere atomic.Pointer[transforms.Progress]
	if r.OnProgress != nil {
		defer repeat(func() {
			now := r.job.Progress()
			here := transforms.Progress{InputBytes: now.InputBytes - before.InputBytes, Documents: now.Documents - before.Documents}
			r.OnProgress(Progress{*cmp.Or(elsewhere.Load(), &here), counting})
		})()
	}
	counted := func(c cluster.Counters) {
		if !cluster.InProcess(r.Runner) {
			elsewhere.Store(&transforms.Progress{InputBytes: c["input_bytes"], Documents: c["documents_read"]})
		}
	}
	counters, err := cluster.Run(ctx, r.Runner, p, cluster.Observer{Counted: counted, Submitted: func(id, howToCancel string) {
		if r.OnSubmit != nil && howToCancel != "" {
			r.OnSubmit(id, howToCancel)
		}
	}})
	counted(counters)
	return counters, r.explain(ctx, err)
}

// explain digs the cause out of Beam's error, which buries it in a dump of the plan.
func (r *run) explain(ctx context.Context, err error) error {
	if err == nil || errors.Is(err, ErrStillRunning) {
		return err
	}
	if failure, failed := errors.AsType[*cluster.Failure](err); failed {
		report := errors.New(failure.Report)
		if cause := r.job.Cause(report); !errors.Is(cause, report) {
			err = cause
		}
	}
	return cmp.Or(ctx.Err(), r.job.Err(), err)
}

// repeat calls report at intervals until stop is called, and once more then.
func repeat(report func()) (stop func()) {
	done := make(chan struct{})
	var reporter sync.WaitGroup
	reporter.Go(func() {
		for ticks := time.Tick(progressInterval); ; {
			select {
			case <-ticks:
				report()
			case <-done:
				report()
				return
			}
		}
	})
	return func() {
		close(done)
		reporter.Wait()
	}
}
