package merge

import (
	"context"
	"slices"

	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
)

// chooseCodebook keeps the codebook of nearly all the input, if there is one, so that only the rest is encoded again.
// Otherwise it makes a new one.
func (m *merge) chooseCodebook(ctx context.Context) (err error) {
	const nearlyAll = 0.9
	shares, total := map[string]int64{}, int64(0)
	for _, s := range m.sources {
		shares[s.codebook] += s.header.Tokens
		total += s.header.Tokens
	}
	if i := slices.IndexFunc(m.sources, func(s *source) bool {
		return s.codebook != "" && float64(shares[s.codebook]) >= nearlyAll*float64(total)
	}); i >= 0 {
		var header format.Header
		header, err = m.sources[i].Header(ctx)
		m.encoding.Codebook = header.Codebook
	} else {
		m.encoding.Codebook, err = m.countCodebook(ctx)
	}
	if err != nil || m.toFile() {
		return err
	}
	return layout.CommitUnfinished(ctx, m.Output, layout.CodebookName, layout.Writing(format.Bytes(m.encoding.Codebook.File)))
}

// countCodebook makes a codebook from the starts of sources that are spread over the input.
func (m *merge) countCodebook(ctx context.Context) (*format.Codebook, error) {
	const sampleBytes, places = 24_000_000, 24
	counts, left := huffman.NewCounts(), sampleBytes
	stride := (len(m.sources) + places - 1) / places
	for offset := range stride {
		for i := offset; i < len(m.sources) && left > 0; i += stride {
			share := sampleBytes / min(len(m.sources), places)
			for batch, err := range m.sources[i].Batches(ctx) {
				var counted *huffman.Counts
				if err == nil {
					counted, err = huffman.CountBatch(batch)
				}
				if err != nil {
					return nil, err
				}
				counts.Merge(counted)
				left -= batch.TextBytes()
				if share -= batch.TextBytes(); share <= 0 {
					break
				}
			}
		}
	}
	return format.ParseCodebook(counts.Codebook())
}
