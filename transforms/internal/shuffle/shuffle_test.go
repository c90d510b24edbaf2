package shuffle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/draw"
	"github.com/corpuspack/corpuspack/internal/extsort"
	"github.com/corpuspack/corpuspack/internal/fault"
	"github.com/corpuspack/corpuspack/internal/testing/doctest"
)

const seed = 7

// merged returns a folder that has copies of the sample corpus.
func merged(t testing.TB, copies int, shardSize int64) string {
	t.Helper()
	folder := t.TempDir()
	o := dataset.MergeOptions{Inputs: slices.Repeat([]string{"../../../testdata/golden/v1"}, copies), Output: folder, ShardSize: shardSize}
	if _, err := dataset.Merge(t.Context(), o); err != nil {
		t.Fatal(err)
	}
	return folder
}

func mustPlan(t testing.TB, folder string, splits int) *Plan {
	t.Helper()
	p, err := NewPlan(t.Context(), folder, seed, splits)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func sortAll(ctx context.Context, t testing.TB, p *Plan) {
	t.Helper()
	for group := range p.Groups() {
		if err := p.Sort(ctx, group); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheOrderIsThatOfTheKeysHoweverTheWorkIsDivided(t *testing.T) {
	folder := merged(t, 5, 1000)
	d, err := dataset.Open(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	docs, err := doctest.DescribeAll(d.Docs(t.Context()))
	if err != nil {
		t.Fatal(err)
	}
	numbers := rand.Perm(len(docs))
	slices.SortFunc(numbers, func(a, b int) int { return cmp.Compare(draw.Key(seed, uint64(a)), draw.Key(seed, uint64(b))) })
	for _, c := range []struct{ splits, groupBytes, memory int }{{1, defaultMemory, defaultMemory}, {1, defaultMemory, 0}, {3, 1000, 300}, {100, 8000, 8000}} {
		p := mustPlan(t, folder, c.splits)
		p.groups, p.memory = groupShards(p.manifest.Shards, c.groupBytes), c.memory
		sortAll(t.Context(), t, p)
		var got []string
		for split := range c.splits {
			var last document.Position
			for batch, err := range p.Gather(t.Context(), split, 300) {
				if err != nil || last.Last || batch.Position.Sequence != last.Sequence+1 {
					t.Fatalf("%v: after %+v: %v", c, last, err)
				}
				got, last = append(got, doctest.DescribeBatches(batch)...), batch.Position
			}
			if !last.Last || last.Split != split {
				t.Errorf("%v: split %d ends at %+v", c, split, last)
			}
		}
		inOrder := slices.EqualFunc(got, numbers, func(doc string, number int) bool { return doc == docs[number] })
		if !inOrder || c.groupBytes < defaultMemory && p.Groups() < 2 {
			t.Errorf("%v: %d documents from %d groups are not the %d in key order", c, len(got), p.Groups(), len(docs))
		}
	}
}

func TestARecordKeepsAllOfADocument(t *testing.T) {
	for _, batch := range []*document.Batch{doctest.StoredInVersion1(), doctest.Random(rand.New(rand.NewPCG(1, 2)), 200, document.AllAttrs)} {
		b := &batcher{batchBytes: document.BatchBytes, builder: document.NewBuilder()}
		for doc := range batch.Docs() {
			encoded, err := appendDoc(nil, doc)
			if err = errors.Join(err, b.add(encoded)); err != nil {
				t.Fatal(err)
			}
		}
		if got, want := doctest.DescribeBatches(b.builder.Batch()), doctest.DescribeBatches(batch); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFileThatDoesNotFitThePlanIsNamed(t *testing.T) {
	folder := merged(t, 5, 1000)
	p := mustPlan(t, folder, 2)
	sortAll(t.Context(), t, p)
	check := func(name string, p *Plan) {
		var err error
		for _, err = range p.Gather(t.Context(), 0, 300) {
			continue
		}
		if !errors.Is(err, extsort.ErrDamaged) || !strings.Contains(err.Error(), p.path(0)) {
			t.Errorf("%s: %v", name, err)
		}
	}
	check("other splits", mustPlan(t, folder, 1))
	for _, size := range []int64{1000, 100, 3} {
		if err := os.Truncate(p.path(0), size); err != nil {
			t.Fatal(err)
		}
		check(fmt.Sprint("cut at ", size), p)
	}
}

// shuffleScaledDown shuffles so many times the documents that are sorted in memory at once.
// The corpus is one small shard, listed again and again. It returns the number of file operations.
func shuffleScaledDown(t testing.TB, folder string, memoryLoads, loadsPerSplit int) int64 {
	t.Helper()
	const loadsPerShard = 5
	shards, splits := memoryLoads/loadsPerShard, memoryLoads/loadsPerSplit
	var operations atomic.Int64
	ctx := fault.With(t.Context(), func() error { operations.Add(1); return nil })
	p := mustPlan(t, folder, splits)
	shard := p.manifest.Shards[0]
	p.memory = int(shardSize(shard)) / loadsPerShard
	p.groups = groupShards(slices.Repeat([]dataset.Shard{shard}, shards), p.memory)
	sortAll(ctx, t, p)
	missing := shard.Documents * int64(shards)
	for split := range splits {
		for batch, err := range p.Gather(ctx, split, document.BatchBytes) {
			if err != nil {
				t.Fatal(err)
			}
			missing -= int64(batch.Len())
		}
	}
	if files, _ := filepath.Glob(filepath.Join(folder, ".*")); missing != 0 || len(files) > maxGroups {
		t.Fatalf("%d documents are missing, and there are %d hidden files", missing, len(files))
	}
	return operations.Load()
}

func TestFileOperationsGrowInProportionToTheCorpus(t *testing.T) {
	const loadsPerSplit = 100 // which keeps the test quick
	folder := merged(t, 1, 1000)
	small, large := shuffleScaledDown(t, folder, 1000, loadsPerSplit), shuffleScaledDown(t, folder, 10_000, loadsPerSplit)
	t.Logf("%d operations, and %d for ten times the corpus", small, large)
	if large > 13*small {
		t.Error("that is over 13 times as many")
	}
}

// BenchmarkTenTimesTheCorpus reports how many times the time and the file operations grow.
func BenchmarkTenTimesTheCorpus(b *testing.B) {
	const loadsPerSplit = 2 // about as in a job
	folder := merged(b, 40, 1e6)
	var seconds, operations [2]float64
	for b.Loop() {
		for i, loads := range []int{1000, 10_000} {
			start := time.Now()
			operations[i] += float64(shuffleScaledDown(b, folder, loads, loadsPerSplit))
			seconds[i] += time.Since(start).Seconds()
		}
	}
	b.ReportMetric(seconds[1]/seconds[0], "time-ratio")
	b.ReportMetric(operations[1]/operations[0], "operations-ratio")
}
