package pipeline

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/transforms"
)

// sampleBytes bounds the time that counting takes. More text adds little to a codebook.
const sampleBytes = 128_000_000

// A codebookPass gives a folder the codebook that the user has named, or one that is fitted to a sample of the input.
// Were the codebook a side input of the main pipeline, the local runners would hold the whole corpus until it was ready.
type codebookPass struct{ given []byte }

func (c codebookPass) describe() passInfo {
	info := passInfo{
		artefact: "codebook", options: map[string]any{"codebook": "counted"}, readsInput: c.given == nil,
		isStored: func(b *dataset.Begun) bool { return b.HasCodebook },
	}
	if c.given != nil {
		info.options["codebook"] = huffman.FingerprintOf(c.given).String()
	}
	return info
}

func (c codebookPass) run(ctx context.Context, f *folderRun) error {
	if c.given != nil {
		return dataset.WriteCodebook(ctx, f.path, c.given)
	}
	f.job.KeepTokens(true)
	defer f.job.KeepTokens(false)
	p, s := beam.NewPipelineWithRoot()
	counts := transforms.Count(s, f.documents(s, f.plan.Sample(sampleBytes)), f.inJob(), f.sink.attrs)
	transforms.WriteCodebook(s, f.path, transforms.MergeCounts(s, counts), f.inJob())
	_, err := f.runPipeline(ctx, p, c.describe().artefact)
	return err
}
