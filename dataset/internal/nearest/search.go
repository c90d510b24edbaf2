package nearest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/corpuspack/corpuspack/internal/layout"
)

// blockBytes is how much of a file is read and scored at a time.
const blockBytes = 4 << 20

// A Neighbor is a document, with the cosine between its vector and a query.
type Neighbor struct {
	Index  int64   `json:"index"`
	ID     string  `json:"id"`
	Cosine float64 `json:"cosine"`
}

// Nearest implements dataset.Vectors.Nearest.
func (f *Files) Nearest(ctx context.Context, query []float32, n int) ([]Neighbor, error) {
	if len(query) != f.width {
		return nil, fmt.Errorf("%s: its vectors have %d dimensions, and the query has %d; use the table that the folder was made with", f.path, f.width, len(query))
	}
	unit, err := unitVector(query)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	var best []Neighbor
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	rows := max(blockBytes/f.rowBytes(), 1)
	for _, s := range f.shards {
		for first := s.start; first < s.end && ctx.Err() == nil; first += rows {
			workers.Go(func() error {
				found, err := f.score(s, first, min(first+rows, s.end), unit)
				found = keepBest(found, n)
				mu.Lock()
				defer mu.Unlock()
				if best = append(best, found...); len(best)/2 > n {
					best = keepBest(best, n)
				}
				return err
			})
		}
	}
	if err := cmp.Or(workers.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	best = keepBest(best, n)
	return best, f.addIDs(ctx, best)
}

func unitVector(vector []float32) ([]float64, error) {
	unit := make([]float64, len(vector))
	_, length := dotAndLength(vector, unit)
	if length == 0 || !isFinite(length) {
		return nil, errors.New("the query's vector is all zeros or is not finite, so no document is nearer than another; use a text with words that the table has")
	}
	for i, value := range vector {
		unit[i] = float64(value) / length
	}
	return unit, nil
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// score returns the documents from first to end, with their cosines.
func (f *Files) score(s shardFiles, first, end int64, unit []float64) ([]Neighbor, error) {
	values := make([]float32, int(end-first)*f.width)
	if err := f.readRows(values, s, first); err != nil {
		return nil, err
	}
	scored := make([]Neighbor, end-first)
	for i := range scored {
		scored[i].Index = first + int64(i)
		dot, length := dotAndLength(values[i*f.width:][:f.width], unit)
		if !isFinite(length) {
			return nil, fmt.Errorf("%s: the vector of document %d has NaN or infinity, so it cannot be ranked; check the table with vectors info, and run the job again", layout.Beside(s.path, layout.MeansEnding), scored[i].Index)
		} else if length > 0 {
			scored[i].Cosine = dot / length
		}
	}
	return scored, nil
}

// dotAndLength works in float64. The means of long documents lie so close together that float32 would rank them by its rounding.
func dotAndLength(vector []float32, other []float64) (dot, length float64) {
	other = other[:len(vector)]
	for i, value := range vector {
		dot += float64(value) * other[i]
		length += float64(value) * float64(value)
	}
	return dot, math.Sqrt(length)
}

func keepBest(neighbors []Neighbor, n int) []Neighbor {
	slices.SortFunc(neighbors, func(a, b Neighbor) int { return cmp.Or(cmp.Compare(b.Cosine, a.Cosine), cmp.Compare(a.Index, b.Index)) })
	return neighbors[:min(max(n, 0), len(neighbors))]
}

// addIDs reads the ids of only those shards that have a neighbour.
func (f *Files) addIDs(ctx context.Context, neighbors []Neighbor) error {
	byIndex := map[int64]*Neighbor{}
	for i := range neighbors {
		byIndex[neighbors[i].Index] = &neighbors[i]
	}
	for _, s := range f.shards {
		if !slices.ContainsFunc(neighbors, func(n Neighbor) bool { return s.start <= n.Index && n.Index < s.end }) {
			continue
		}
		err := s.eachID(ctx, func(index int64, id string) {
			if neighbor := byIndex[index]; neighbor != nil {
				neighbor.ID = id
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
