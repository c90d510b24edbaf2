package input

import (
	"context"
	"errors"
	"slices"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// maxSampledSplits keeps each part of a sample long enough to be worth opening its file.
const maxSampledSplits = 128

// Sample returns a plan that reads about so many bytes of records, or all if there
// are fewer: the starts of splits that are spread evenly over the input, each in
// proportion to its size. It depends on the plan alone.
func (p *Plan) Sample(bytes int64) *Plan {
	sample := &Plan{Options: p.Options, Splits: slices.Clone(p.Splits)}
	sizes, total := make([]float64, len(p.Splits)), 0.0
	count := min(len(p.Splits), maxSampledSplits)
	for i := range count {
		n := (2*i + 1) * len(p.Splits) / (2 * count)
		sizes[n] = float64(1 + p.Splits[n].likelyText())
		total += sizes[n]
	}
	for n, size := range sizes {
		if sample.Splits[n].Quota = 1 + int64(float64(bytes)*(size/total)); size == 0 || p.Splits[n].Quota < 0 {
			sample.Splits[n].Quota = -1
		}
	}
	return sample
}

func (s Split) likelyText() (bytes int64) {
	if s.Range != nil {
		return s.Range.End - s.Range.Start
	}
	for _, file := range s.Files {
		bytes += s.Options.likelyText(file)
	}
	return bytes
}

// Spool copies the plan's streams into hidden files of an output folder, so that
// the plan can be read twice. Call remove afterwards, even if there is an error.
func (p *Plan) Spool(ctx context.Context, folder string) (remove func(), err error) {
	var copies []string
	remove = func() {
		for _, path := range copies {
			_ = storage.Remove(context.WithoutCancel(ctx), path) // if it stays, the next job there removes it
		}
	}
	for _, split := range p.Splits {
		for i := range split.Files {
			file := &split.Files[i]
			if !file.Stream {
				continue
			}
			stream, _, err := storage.Open(ctx, file.Path)
			if err != nil {
				return remove, err
			}
			file.Spooled, err = dataset.Spool(ctx, folder, len(copies), stream)
			copies = append(copies, file.Spooled)
			if err = errors.Join(err, stream.Close()); err != nil {
				return remove, err
			}
		}
	}
	return remove, nil
}
