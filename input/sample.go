package input

import (
	"context"
	"io"
	"slices"

	"github.com/corpuspack/corpuspack/input/internal/plaintext"
)

// maxSampledSplits keeps each part of a sample long enough to be worth opening its file.
const maxSampledSplits = 128

// Sample returns a plan that reads about so many bytes of records, or all if there
// are fewer: the starts of splits that are spread evenly over the input, each in
// proportion to its size. It depends on the plan alone.
//
// Unless it is all of the input, a sample does not count the lines of big files. See [Plan.EstimatesLines].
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
	if count < len(p.Splits) || total > float64(bytes) {
		for n := range sample.Splits {
			sample.Splits[n].skipSurvey()
		}
	}
	return sample
}

// EstimatesLines reports whether the plan is a sample that starts in the middle of files without counting the lines before.
// The line numbers there are estimates, in ids too. It skips the bad records there, since it could not say where they are.
func (p *Plan) EstimatesLines() bool {
	return slices.ContainsFunc(p.Splits, func(s Split) bool { return s.continues() && s.span.Unsurveyed })
}

// skipSurvey makes a range readable without a survey of its file, which would read all of that.
func (s *Split) skipSurvey() {
	const usualLineBytes = 500
	if s.span == nil {
		return
	}
	s.span = &byteRange{Start: s.span.Start, End: s.span.End, Format: s.span.Format, FirstLine: 1 + s.span.Start/usualLineBytes, Unsurveyed: true}
	s.options.SkipErrors = s.options.SkipErrors || s.continues()
}

// alignedAlone gives a range that has no survey the ends that [Plan.Align] would. It returns any other split as it is.
func (s Split) alignedAlone(ctx context.Context) (Split, error) {
	if s.span == nil || !s.span.Unsurveyed || s.quota == readNothing {
		return s, nil
	}
	file, err := openUnchanged(ctx, s.Files[0])
	if err != nil {
		return s, err
	}
	defer func() { _ = file.Close() }()
	aligned, unit := *s.span, s.options.unit(s.span.Format)
	if s.continues() {
		var found bool
		if aligned.Start, found, err = nextBoundary(file, aligned.Start, aligned.End, unit); err != nil || !found {
			s.quota = readNothing // it lies inside one record
			return s, err
		}
	}
	aligned.End, _, err = nextBoundary(file, aligned.End, s.Files[0].Size, unit)
	s.span = &aligned
	return s, err
}

// nextBoundary returns the first offset after start at which no record is under way, or end if there is none up to there.
func nextBoundary(file io.ReaderAt, start, end int64, unit plaintext.Unit) (offset int64, found bool, err error) {
	for size := int64(4 << 10); ; size *= 4 {
		survey, err := plaintext.NewSurvey(io.NewSectionReader(file, start, min(size, end-start)), unit)
		if err != nil || survey.Boundary > 0 {
			return start + survey.Boundary, true, err
		}
		if size >= end-start {
			return end, false, nil
		}
	}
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
