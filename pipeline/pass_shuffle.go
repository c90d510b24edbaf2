package pipeline

import (
	"context"
	"errors"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/transforms"
)

// unshuffledShardSize is small, since one worker sorts all of such a shard.
const unshuffledShardSize = 16_000_000

// A shufflePass stores the documents in input order, with their tokens in a hidden folder, and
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
	unshuffled.sink = f.unshuffledSink()
	unshuffled.settings.Options["format"] = unshuffled.sink.format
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

// unshuffledSink stores DocBins, unless the output is a table. That has to keep metadata byte for byte, and a DocBin respells numbers.
func (f *folderRun) unshuffledSink() sink {
	s := sink{format: dataset.DocBin, attrs: transforms.AtLeastAttrs(f.inputAttrs), shardSize: min(f.ShardSize, unshuffledShardSize)}
	if !format.InfoOf(f.Format).HasLabelColumns {
		return s
	}
	attrs, _ := document.ParseAttrs(f.Attrs) // none, if the flag is not given
	if attrs |= f.inputAttrs; f.labelColumns.Entities {
		attrs |= labels.StandoffAttrs
	}
	s.format, s.attrs, s.labels = format.Parquet, transforms.OnlyAttrs(attrs), f.labelColumns
	s.labels.Entities = attrs.Has(document.EntIOB)
	return s
}
