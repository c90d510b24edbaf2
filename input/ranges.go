package input

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/corpuspack/corpuspack/input/internal/plaintext"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A byteRange is the bytes [Start, End) of an uncompressed UTF-8 file.
type byteRange struct {
	Start, End int64
	Format     Format
	FirstLine  int64 // 0 until aligned
	// Unsurveyed marks a range of a sample, which finds its own ends when it is read.
	Unsurveyed bool
}

// divide returns the ranges of a big file, or nil if it has to be read whole.
func (o Options) divide(ctx context.Context, file File) (ranges []*byteRange, err error) {
	if file.Size <= o.SplitSize {
		return nil, nil
	}
	format, err := o.divisibleFormat(ctx, file)
	// The slack is for the record that straddles a cut, so that a range usually fits one shard.
	target := o.SplitSize - o.SplitSize/32
	count := (file.Size + target - 1) / target
	for n := int64(0); n < count && format != ""; n++ {
		ranges = append(ranges, nthRange(file, format, n, count))
	}
	return ranges, err
}

func nthRange(file File, format Format, n, count int64) *byteRange {
	at := func(n int64) int64 { return n*(file.Size/count) + min(n, file.Size%count) }
	return &byteRange{Start: at(n), End: at(n + 1), Format: format}
}

// divisibleFormat returns "" unless a file is lines or paragraphs of plain UTF-8.
func (o Options) divisibleFormat(ctx context.Context, file File) (Format, error) {
	if _, compressed := extension(file.Path); compressed || o.isShard(file) {
		return "", nil
	}
	ctx, storeFault := storage.NotingFaults(ctx)
	s, err := openSource(ctx, file, o, nil)
	if err == nil {
		defer s.close()
	}
	if err = cmp.Or(storeFault(), err); IsDataError(err) {
		return "", nil // reading it will fail too, in its turn among the input's errors
	} else if err != nil {
		return "", err
	}
	isConverted := s.compressed || s.decoded || s.endsInCR
	hasRecordsOnLines := s.format == JSONL || s.format == Text && o.DocPer != PerFile
	if isConverted || !hasRecordsOnLines {
		return "", nil
	}
	return s.format, nil
}

// A Survey is what [Plan.Align] needs to know of one split.
//
// A plan cuts a big file at arbitrary bytes. Before those splits can be read, each is
// surveyed, which can be done in parallel, and then Align moves the cuts
// to where records end and works out the line numbers.
type Survey struct {
	split int
	text  plaintext.Survey
}

// NeedsSurvey reports whether the split is a range of a file, and not one that a sample reads without a survey.
func (s Split) NeedsSurvey() bool { return s.span != nil && !s.span.Unsurveyed }

// Survey reads a split that needs it through, and counts its lines.
func (s Split) Survey(ctx context.Context) (Survey, error) {
	if !s.NeedsSurvey() {
		return Survey{split: s.Number}, nil
	}
	file, err := openUnchanged(ctx, s.Files[0])
	if err != nil {
		return Survey{}, err
	}
	defer func() { _ = file.Close() }()
	text, err := plaintext.NewSurvey(io.NewSectionReader(file, s.span.Start, s.span.End-s.span.Start), s.options.unit(s.span.Format))
	return Survey{s.Number, text}, err
}

// Align returns the plan's splits ready to be read, given the survey of every
// split that needs one, in any order. A range that lies inside one record becomes empty.
func (p *Plan) Align(surveys []Survey) ([]Split, error) {
	bySplit := make(map[int]plaintext.Survey, len(surveys))
	for _, s := range surveys {
		bySplit[s.split] = s.text
	}
	splits := slices.Clone(p.Splits)
	var open *byteRange // the last range so far in which a record can start
	var lines int64
	for i, split := range p.Splits {
		if !split.NeedsSurvey() {
			continue
		}
		survey, found := bySplit[split.Number]
		if !found {
			return nil, fmt.Errorf("%s has not been surveyed", split)
		}
		aligned := *split.span
		switch {
		case split.quota == readNothing && aligned.Start == aligned.End:
			aligned.FirstLine = 1 // it only keeps a number
		case !split.continues():
			aligned.FirstLine = 1
			lines, open = 0, &aligned
		case survey.Boundary == 0:
			open.End = aligned.End
			aligned.Start = aligned.End
			aligned.FirstLine = lines + survey.Lines + 1
		default:
			aligned.Start += survey.Boundary
			aligned.FirstLine = lines + survey.LinesBeforeBoundary + 1
			open.End, open = aligned.Start, &aligned
		}
		lines += survey.Lines
		splits[i].span = &aligned
	}
	return splits, nil
}
