package pipeline

import (
	"context"
	"errors"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/transforms"
)

// unshuffledShardSize is small, since one worker sorts all of such a shard.
const unshuffledShardSize = 16_000_000

// A shufflePass stores the documents in input order, as plain DocBins in a hidden folder, and
// sorts them by their random keys. The main pipeline then reads those in place of the input.
type shufflePass struct{ seed uint32 }

func (p shufflePass) describe() passInfo {
	return passInfo{
		artefact: "shuffle", options: map[string]any{layout.ShuffleOption: true, "seed": p.seed}, needsAllInput: true,
		whyNoAppend: errors.New("--append and --watch do not go with --shuffle, or a folder that was shuffled; write the new files to another, and shuffle the two as the --input of one job"),
	}
}

func (p shufflePass) run(ctx context.Context, f *folderRun) error {
	unshuffled := f.inner(layout.Unshuffled, f.side)
	unshuffled.passes = nil
	unshuffled.sink = sink{format: dataset.DocBin, attrs: transforms.AtLeastAttrs(f.inputAttrs), shardSize: min(f.ShardSize, unshuffledShardSize)}
	unshuffled.settings.Options["format"] = dataset.DocBin
	counters, err := unshuffled.beginAndFill(ctx)
	if err != nil {
		return err
	}
	for _, ofTheOutput := range []string{"documents_written", "shards", "bytes_written"} {
		delete(counters, ofTheOutput)
	}
	addCounters(f.counters, counters)

	options := transforms.ShuffleOptions{Folder: unshuffled.path, Seed: uint64(p.seed), Plan: f.plan}
	f.source = func(s beam.Scope) beam.PCollection { return transforms.Gather(s, options, f.sourceOptions()...) }
	dealing, s := beam.NewPipelineWithRoot()
	transforms.Deal(s, options, f.inJob())
	_, err = f.runPipeline(ctx, dealing, "")
	return err
}
