package report

import (
	"cmp"
	"context"
	"iter"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/dedup"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/extsort"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/internal/wordcount"
)

// A place is that of a token or a document: its shard, above its number there. Shards
// are read in parallel, so the numbers in the whole dataset are known only at the end.
type place = int64

const placeBits = 40

// starts has the number of each shard's first token or document, and then that of them all.
type starts []int64

func (s starts) number(p place) int64 { return s[p>>placeBits] + p&(1<<placeBits-1) }

func (s starts) total() int64 { return s[len(s)-1] }

// accumulate turns the counts of the shards, from index 1, into their starts.
func (s starts) accumulate() {
	for i := 1; i < len(s); i++ {
		s[i] += s[i-1]
	}
}

// findings add up to the same in any order.
type findings struct {
	lengths map[int64]int64 // documents by their tokens; n tokens have under √(2n) lengths
	samples best[sample]
	labels  document.LabelTally // its runs mean nothing
	// textKeys are those that have not been sorted yet.
	textKeys []textKey
}

func newFindings(samples int) findings {
	return findings{lengths: map[int64]int64{}, samples: best[sample]{most: samples, order: byDraw}, labels: labels.NewTally()}
}

func (f *findings) add(other *findings) {
	for length, count := range other.lengths {
		f.lengths[length] += count
	}
	f.labels.Add(other.labels)
	for _, s := range other.samples.items {
		f.samples.add(s)
	}
}

// A survey is what one pass over the documents finds.
type survey struct {
	findings
	counter           *wordcount.Counter
	sortedKeys        *extsort.Sorter[textKey]
	tokens, documents starts
	// The labels that the job counted stand, since it did so before it cut any document.
	listed document.LabelTally
}

func newSurvey(samples int, listed document.LabelTally) *survey {
	s := &survey{findings: newFindings(samples), counter: wordcount.NewCounter(), sortedKeys: extsort.New(textKeyFormat, 0, ""), listed: listed}
	s.labels.Add(listed)
	return s
}

func (s *survey) read(ctx context.Context, d *dataset.Dataset) error {
	group, ctx := errgroup.WithContext(ctx)
	shards := d.BatchesByShard(ctx)
	s.tokens, s.documents = make(starts, len(shards)+1), make(starts, len(shards)+1)
	found := make([]findings, min(runtime.GOMAXPROCS(0), len(shards)))
	var taken atomic.Int64
	for worker := range found {
		found[worker] = newFindings(s.samples.most)
		group.Go(func() error {
			tally := s.counter.NewTally()
			for shard := taken.Add(1) - 1; shard < int64(len(shards)); shard = taken.Add(1) - 1 {
				if err := s.readShard(shard, shards[shard], tally, &found[worker]); err != nil {
					return err
				}
			}
			return cmp.Or(tally.Flush(), s.sortKeys(&found[worker], 1))
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i := range found {
		s.add(&found[i])
	}
	s.tokens.accumulate()
	s.documents.accumulate()
	return nil
}

func (s *survey) readShard(shard int64, batches iter.Seq2[*document.Batch, error], tally *wordcount.Tally, f *findings) error {
	var tokens, documents int64
	for batch, err := range batches {
		if err == nil {
			err = tally.Add(batch, shard<<placeBits+tokens)
		}
		if err != nil {
			return err
		}
		for doc := range batch.Docs() {
			f.lengths[int64(doc.Len())]++
			f.drawSample(doc, shard<<placeBits+documents)
			f.textKeys = append(f.textKeys, textKey{dedup.ExactKey(doc.Text()), shard<<placeBits + documents})
			if s.listed.Cats == nil {
				labels.Count(&f.labels, topCats(doc))
			}
			documents++
		}
		if err := s.sortKeys(f, keysPerRun); err != nil {
			return err
		}
		if s.listed.Entities == nil {
			countEntities(f.labels.Entities, batch.Tokens())
		}
		tokens += int64(len(batch.Tokens().Words))
	}
	s.tokens[shard+1], s.documents[shard+1] = tokens, documents
	return nil
}
