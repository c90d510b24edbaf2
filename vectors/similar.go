package vectors

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/corpuspack/corpuspack/internal/kernel"
	"github.com/corpuspack/corpuspack/vocab"
)

// A Neighbor is a row that is close to a query.
type Neighbor struct {
	Key   vocab.Lexeme // the row's first; its text is a view, as the table's keys are
	Row   int
	Score float32 // the cosine, or 0 if either vector is zeros
}

// A rankingIndex is what every search needs to know of each row.
type rankingIndex struct {
	scales   []float32 // 1 over the row's length; NaN for a row without a key, so that it is never found
	firstKey []uint32  // an index into the entries
}

var errFloretSearch = errors.New("a floret table has no words to search; give it those of a corpus with vectors convert --only-corpus")

// MostSimilar returns, for each query, the n rows with the greatest cosine, best
// first and then by row. It passes over rows that have no key or hold NaN. Many
// queries at once are several times faster than each alone.
func (t *Table) MostSimilar(n int, queries ...[]float32) ([][]Neighbor, error) {
	if t.subwords.isFloret() {
		return nil, errFloretSearch
	}
	if n < 1 {
		return nil, fmt.Errorf("%d neighbours were asked for; ask for at least one", n)
	}
	units := make([][]float32, len(queries))
	for i, query := range queries {
		if err := t.checkWidth(query); err != nil {
			return nil, fmt.Errorf("query %d: %w", i, err)
		}
		scale := inverseLength(query)
		for _, value := range query {
			units[i] = append(units[i], value*scale)
		}
	}

	n = min(n, t.matrix.rows)
	index, found := t.rankingIndex(), make([][]Neighbor, len(queries))
	var mu sync.Mutex
	inParallel(len(t.matrix.blocks), func(first, end int) {
		rankings := t.search(index, units, n, first, end)
		mu.Lock()
		defer mu.Unlock()
		for i, r := range rankings {
			found[i] = append(found[i], r.best...)
		}
	})
	for i := range found {
		found[i] = bestOf(found[i], n)
		for j, neighbor := range found[i] {
			found[i][j].Key = t.keys.key(t.keys.entries[index.firstKey[neighbor.Row]])
			found[i][j].Score = max(-1, min(neighbor.Score, 1))
		}
	}
	return found, nil
}

// SimilarTo is [Table.MostSimilar] for one word, whose own row it leaves out.
func (t *Table) SimilarTo(word string, n int) ([]Neighbor, error) {
	own, known := t.Row(word)
	if !known && t.subwords == nil {
		if _, found := t.Row(vocab.Lower(word)); found {
			return nil, fmt.Errorf("%.100q is not in the table; try %.100q, which is", word, vocab.Lower(word))
		}
		return nil, fmt.Errorf("%.100q is not in the table; try another word", word)
	}
	query := t.Get(word)
	if scale := float64(inverseLength(query)); !t.subwords.isFloret() && (scale == 0 || math.IsNaN(scale)) {
		return nil, fmt.Errorf("the vector of %.100q is zeros or is not finite, so nothing is close to it; try another word", word)
	}
	wanted := n
	if known && n > 0 {
		wanted = min(n, t.matrix.rows) + 1
	}
	found, err := t.MostSimilar(wanted, query)
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(found[0], func(x Neighbor) bool { return known && x.Row == own })
	return others[:min(n, len(others))], nil
}

// search tries every query on a block while that is in the processor's cache.
func (t *Table) search(index *rankingIndex, queries [][]float32, n, firstBlock, endBlock int) []ranking {
	rankings := slices.Repeat([]ranking{{n: n, least: float32(math.Inf(-1))}}, len(queries))
	scratch := make([]float32, min(1<<t.matrix.shift, t.matrix.rows))
	for b := firstBlock; b < endBlock; b++ {
		block, firstRow := t.matrix.blocks[b], b<<t.matrix.shift
		products := scratch[:len(block)/t.matrix.width]
		for q, query := range queries {
			kernel.Dots(products, query, block)
			r := &rankings[q]
			for i, product := range products {
				if score := product * index.scales[firstRow+i]; score > r.least {
					r.add(Neighbor{Row: firstRow + i, Score: score})
				}
			}
		}
	}
	return rankings
}

// A ranking gathers candidates, and now and then drops all but the best n.
type ranking struct {
	n     int
	best  []Neighbor
	least float32 // what a candidate has to beat
}

func (r *ranking) add(candidate Neighbor) {
	r.best = append(r.best, candidate)
	if len(r.best) > 2*r.n {
		r.best = bestOf(r.best, r.n)
		r.least = r.best[r.n-1].Score
	}
}

func bestOf(candidates []Neighbor, n int) []Neighbor {
	slices.SortFunc(candidates, func(a, b Neighbor) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Row-b.Row) })
	return candidates[:min(n, len(candidates))]
}

// rankingIndex returns the table's index, which the first search makes. Two that start together make equal ones.
func (t *Table) rankingIndex() *rankingIndex {
	if index := t.ranking.Load(); index != nil {
		return index
	}
	const none = math.MaxUint32
	index := &rankingIndex{make([]float32, t.matrix.rows), slices.Repeat([]uint32{none}, t.matrix.rows)}
	for i, entry := range slices.Backward(t.keys.entries) {
		if int(entry.row) < t.matrix.rows {
			index.firstKey[entry.row] = uint32(i)
		}
	}
	inParallel(t.matrix.rows, func(first, end int) {
		for row := first; row < end; row++ {
			index.scales[row] = inverseLength(t.matrix.row(row))
			if index.firstKey[row] == none {
				index.scales[row] = float32(math.NaN())
			}
		}
	})
	t.ranking.Store(index)
	return index
}

// inverseLength returns 1 over a vector's length, or 0 for a vector of zeros.
func inverseLength(vector []float32) float32 {
	var square [1]float32
	kernel.Dots(square[:], vector, vector)
	if square[0] == 0 {
		return 0
	}
	return float32(1 / math.Sqrt(float64(square[0])))
}

// inParallel gives each core a part of the numbers from 0 to count.
func inParallel(count int, work func(first, end int)) {
	var workers sync.WaitGroup
	parts := min(runtime.GOMAXPROCS(0), count)
	for part := range parts {
		workers.Go(func() { work(part*count/parts, (part+1)*count/parts) })
	}
	workers.Wait()
}
