package input

import (
	"context"
	"fmt"
	"slices"

	"github.com/corpuspack/corpuspack/dataset"
)

// Resume fits the plan to a job that has been begun, whose files may have been repaired
// since. Each keeps the splits that it had, so that the others' shards keep their names.
func (p *Plan) Resume(ctx context.Context, begun *dataset.Begun) error {
	inputs := p.Inputs()
	if len(inputs) == 0 || len(inputs) != len(begun.Inputs) {
		return fmt.Errorf("the plan has %d files, and the job that was begun has %d; give dataset.Begin the plan's inputs, and do not resume a job that is finished", len(inputs), len(begun.Inputs))
	}
	if !slices.EqualFunc(begun.Inputs, inputs, func(a, b dataset.Input) bool { return a.Splits == b.Splits }) {
		if err := p.layOutAs(ctx, begun.Inputs); err != nil {
			return err
		}
	}
	first := p.Splits[0].Number
	for _, record := range begun.Done {
		for number := record.First.Split; number <= record.Last.Split; number++ {
			p.Splits[number-first].done = append(p.Splits[number-first].done, record)
		}
	}
	return nil
}

func (p *Plan) layOutAs(ctx context.Context, inputs []dataset.Input) error {
	files := p.Files()
	p.Splits = nil
	for i, file := range files {
		first, last := inputs[i].Splits[0], inputs[i].Splits[1]
		if i > 0 && first == inputs[i-1].Splits[1] {
			p.Splits[len(p.Splits)-1].Files = append(p.Splits[len(p.Splits)-1].Files, file)
			continue
		}
		var format Format
		if first < last {
			var err error
			if format, err = p.Options.divisibleFormat(ctx, file); err != nil {
				return err
			}
		}
		for number := first; number <= last; number++ {
			split := Split{Number: number, options: p.Options, Files: []File{file}}
			if count := int64(last - first + 1); format != "" && file.Size >= count {
				split.span = nthRange(file, format, int64(number-first), count)
			} else if number > first {
				// It can no longer be divided, so the first reads it all.
				split.span = &byteRange{Start: 1, End: 1, Format: Text}
				split.quota = readNothing
			}
			p.Splits = append(p.Splits, split)
		}
	}
	return nil
}

// Done returns the shards that [Plan.Resume] has found, each once for every split that it spans.
func (p *Plan) Done() (records []dataset.ShardRecord) {
	for _, split := range p.Splits {
		records = append(records, split.done...)
	}
	return records
}

// Whole returns a copy of the plan in which nothing is done yet, for a pass that has to see all the input.
func (p *Plan) Whole() *Plan {
	whole := &Plan{Options: p.Options, Splits: slices.Clone(p.Splits), ReachesExcluded: p.ReachesExcluded}
	for i := range whole.Splits {
		whole.Splits[i].done = nil
	}
	return whole
}

// Unfinished returns the plan without the files that are wholly stored already.
// A file that is partly stored keeps all its splits, because [Plan.Align] needs them.
func (p *Plan) Unfinished() *Plan {
	rest := &Plan{Options: p.Options, ReachesExcluded: p.ReachesExcluded}
	for splits := p.Splits; len(splits) > 0; {
		end := 1
		for end < len(splits) && splits[end].continues() {
			end++
		}
		if slices.ContainsFunc(splits[:end], func(s Split) bool { return !s.IsDone() }) {
			rest.Splits = append(rest.Splits, splits[:end]...)
		}
		splits = splits[end:]
	}
	return rest
}

// BytesLeft returns the size of the splits that are not done, as they are stored.
func (p *Plan) BytesLeft() (bytes int64) {
	for _, split := range p.Splits {
		for _, file := range split.Files {
			if split.span != nil {
				file.Size = split.span.End - split.span.Start
			}
			if !split.IsDone() {
				bytes += file.Size
			}
		}
	}
	return bytes
}
