package input

import "slices"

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
		if size == 0 || p.Splits[n].quota == readNothing {
			sample.Splits[n].quota = readNothing
		} else {
			sample.Splits[n].quota = 1 + int64(float64(bytes)*(size/total))
		}
	}
	return sample
}

func (s Split) likelyText() (bytes int64) {
	if s.span != nil {
		return s.span.End - s.span.Start
	}
	for _, file := range s.Files {
		bytes += s.options.likelyText(file)
	}
	return bytes
}
