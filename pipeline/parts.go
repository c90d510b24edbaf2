package pipeline

import (
	"context"
	"maps"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/pipeline/internal/cluster"
	"github.com/corpuspack/corpuspack/transforms"
)

// unshuffledShardSize is the most text in a shard that waits to be shuffled. Small shards divide evenly among workers.
const unshuffledShardSize = 16_000_000

// part returns a run of the same input into a folder inside this run's own, under whose lock it works.
func (r *run) part(name string) *run {
	part := *r
	part.Output = storage.Join(r.Output, name)
	part.isPart = true
	part.plan = r.plan.Whole()
	part.shape.Options = maps.Clone(r.shape.Options)
	part.Force = false // the folder above has been cleared
	return &part
}

// executePart adds the run's counters to a sum.
func (r *run) executePart(ctx context.Context, sum cluster.Counters) error {
	if err := r.begin(ctx); err != nil || r.begun.Finished != nil {
		return err
	}
	counters, err := r.execute(ctx)
	addCounters(sum, counters)
	return err
}

// addCounters counts the input's size once, however often it is read.
func addCounters(sum, next cluster.Counters) {
	inputBytes := max(sum["input_bytes"], next["input_bytes"])
	for name, count := range next {
		sum[name] += count
	}
	sum["input_bytes"] = inputBytes
}

// holdOut reads the input once for each side, so that each is a job like any other, and resumes like one.
func (r *run) holdOut(ctx context.Context) (cluster.Counters, error) {
	sum := cluster.Counters{}
	for _, side := range []string{dataset.Train, dataset.Dev} {
		part := r.part(side)
		part.side, part.shape.Options[layout.PartOption] = side, side
		if err := part.executePart(ctx, sum); err != nil {
			return nil, err
		}
	}
	return sum, dataset.CommitParts(ctx, r.Output, r.shape, r.plan.Inputs())
}

// deal stores the documents in input order, as plain DocBins, and readies them to be gathered.
func (r *run) deal(ctx context.Context, sum cluster.Counters) (transforms.ShuffleOptions, error) {
	part := r.part(layout.Unshuffled)
	part.Shuffle = false
	part.Merge = false
	part.Format = dataset.DocBin
	part.Vectors = transforms.VectorOptions{}
	part.ShardSize = min(r.ShardSize, unshuffledShardSize)
	part.attrs = transforms.AtLeastAttrs(r.known)
	part.shape.Options["format"] = dataset.DocBin
	dealt := transforms.ShuffleOptions{Folder: part.Output, Seed: uint64(r.Seed), Plan: r.plan}
	if err := part.executePart(ctx, sum); err != nil {
		return dealt, err
	}
	delete(sum, "documents_written")
	delete(sum, "shards")
	delete(sum, "bytes_written")
	p, s := beam.NewPipelineWithRoot()
	transforms.Deal(s, dealt, transforms.InJob(r.job))
	_, err := r.runPipeline(ctx, p, false)
	return dealt, err
}

// isEntangled reports whether a change in one input may change the shards of another. A held-out
// set has no account of what was lost in reading, and so cannot tell which shards a looser job would change.
func (r *run) isEntangled() bool {
	return r.Shuffle || r.findsLabels() || r.side == dataset.Dev || r.hasOwnRows() && r.Lexicon == ""
}
