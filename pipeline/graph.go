package pipeline

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/transforms"
)

const (
	progressInterval = 100 * time.Millisecond
	// sampleBytes bounds the memory of counting. More text adds little to a codebook.
	sampleBytes = 128_000_000
)

func (r *run) execute(ctx context.Context) (progress Progress, err error) {
	switch {
	case r.Format != dataset.Pack || r.begun.HasCodebook:
	case r.codebook != nil:
		err = dataset.WriteCodebook(ctx, r.Output, r.codebook)
	default:
		var removeCopies func()
		removeCopies, err = r.plan.Spool(ctx, r.Output)
		defer removeCopies()
		if err == nil {
			err = r.count(ctx)
		}
	}
	if err != nil {
		return progress, err
	}

	p, s := beam.NewPipelineWithRoot()
	in := transforms.InJob(r.job)
	batches := r.tokenized(s, r.plan)
	if r.Vectors.Path != "" {
		batches = transforms.AttachVectors(s, r.Vectors, batches, in)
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
	return r.runPipeline(ctx, p, false)
}

func (r *run) tokenized(s beam.Scope, plan *input.Plan) beam.PCollection {
	in := transforms.InJob(r.job)
	options := []transforms.Option{in, transforms.WithLexicon(r.Lexicon)}
	if r.Sentences {
		options = append(options, transforms.WithSentences())
	}
	if r.Input.SkipErrors {
		options = append(options, transforms.SkippingFailures())
	}
	return transforms.Tokenize(s, r.Tokenizer, transforms.Read(s, plan, in), options...)
}

// count makes the codebook in a pipeline of its own. As a side input it would
// make the local runners hold the whole corpus until it was ready.
func (r *run) count(ctx context.Context) error {
	p, s := beam.NewPipelineWithRoot()
	in := transforms.InJob(r.job)
	batches := r.tokenized(s, r.plan.Sample(sampleBytes))
	transforms.WriteCodebook(s, r.Output, transforms.MergeCounts(s, transforms.Count(s, batches, in, r.attrs)), in)
	_, err := r.runPipeline(ctx, p, true)
	return err
}

func (r *run) runPipeline(ctx context.Context, p *beam.Pipeline, counting bool) (Progress, error) {
	before := r.job.Progress()
	progress := func() Progress {
		now := r.job.Progress()
		return Progress{transforms.Progress{InputBytes: now.InputBytes - before.InputBytes, Documents: now.Documents - before.Documents}, counting}
	}
	if r.OnProgress != nil {
		defer repeat(func() { r.OnProgress(progress()) })()
	}
	if _, err := beam.Run(ctx, r.Runner, p); err != nil {
		// Beam's own error buries the cause in a dump of the plan.
		return Progress{}, cmp.Or(ctx.Err(), r.job.Err(), err)
	}
	return progress(), nil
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
