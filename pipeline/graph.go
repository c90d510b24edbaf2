package pipeline

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/pipeline/internal/cluster"
	"github.com/corpuspack/corpuspack/transforms"
)

// sampleBytes bounds the memory of counting. More text adds little to a codebook.
const sampleBytes = 128_000_000

// execute runs the first passes that the job needs, and then its main pipeline.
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
	if r.Shuffle {
		dealt, err := r.deal(ctx, sum)
		if err != nil {
			return nil, err
		}
		r.write(s, transforms.Gather(s, dealt, r.readOptions()...))
	} else {
		r.write(s, r.prepared(s, r.plan))
	}
	counters, err := r.runPipeline(ctx, p, false)
	addCounters(sum, counters)
	return sum, err
}

func (r *run) readsTwice() bool {
	countsForCodebook := r.Format == dataset.Pack && r.codebook == nil && !r.begun.HasCodebook
	countsForVocabulary := r.hasOwnRows() && r.Lexicon == "" && !r.begun.HasVocabulary
	return countsForCodebook || countsForVocabulary || r.findsLabels() || r.Holdout > 0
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

// prepared returns a plan's documents as they are to be stored, in input order.
func (r *run) prepared(s beam.Scope, plan *input.Plan) beam.PCollection {
	in, later := transforms.InJob(r.job), transforms.FailingLater()
	batches := r.read(s, plan, later)
	if r.side != "" {
		batches = transforms.HoldOut(s, transforms.HoldOutOptions{Share: r.Holdout, Seed: uint64(r.Seed), Dev: r.side == dataset.Dev}, batches, in, later)
	}
	batches = r.tokenize(s, batches)
	if o := r.Input; o.CatsKey != "" || o.EntsKey != "" {
		label := r.labelOptions()
		// The main pipeline finds the same faults, and knows their lines.
		label.SkipErrors = label.SkipErrors || plan.EstimatesLines()
		batches = transforms.Label(s, label, batches, in, later)
	}
	if r.MaxTokens > 0 {
		batches = transforms.Cut(s, transforms.CutOptions{MaxTokens: r.MaxTokens, EntsKey: r.Input.EntsKey}, batches, in, later)
	}
	transforms.FailAtEarliest(s, in)
	return batches
}

// read adds the first step of every pipeline that reads the input, so that a limit ends them all at the same record.
func (r *run) read(s beam.Scope, plan *input.Plan, options ...transforms.Option) beam.PCollection {
	options = append(options, r.readOptions()...)
	options = append(options, transforms.WritingTo(r.Output), transforms.WithLexicon(r.Lexicon), transforms.LimitingAfter(r.Tokenizer, r.labelOptions()))
	return transforms.Read(s, plan, options...)
}

func (o Options) labelOptions() transforms.LabelOptions {
	return transforms.LabelOptions{Cats: o.Input.Labels, Entities: o.Input.EntsKey != "", Align: o.Align, SkipErrors: o.Input.SkipErrors}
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
