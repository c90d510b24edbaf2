// Package lookup finds the documents of a dataset by number and by id.
package lookup

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/corpuspack/corpuspack/dataset/internal/read"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
)

// ErrNotFound means that no document has the number or the id.
var ErrNotFound = errors.New("there is no such document")

// An Index keeps shards open between requests. A shard without an index can only be read
// from its start, so the ids and the documents that have been read wait in temporary files.
type Index struct {
	Dataset *read.Dataset
	Detail  document.Detail

	mu   sync.Mutex
	open map[int]*read.OpenedShard
	ends []int64 // by shard, as far as they are counted: the number of documents up to its end
	// searched is whether Find has been called before.
	searched atomic.Bool

	unindexedMu sync.Mutex
	ids         idIndex
	docs        docCache
}

// keepOpen returns shard i, which stays open until [Index.Close].
func (x *Index) keepOpen(ctx context.Context, i int) (s *read.OpenedShard, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.open[i] == nil {
		// The shard outlives this request.
		if s, err = x.Dataset.Shards[i].Open(context.WithoutCancel(ctx), read.AtRandom); err != nil {
			return nil, err
		}
		if x.open == nil {
			x.open = map[int]*read.OpenedShard{}
		}
		x.open[i] = s
	}
	return x.open[i], nil
}

// Close releases the shards and the temporary files.
func (x *Index) Close() (err error) {
	for _, s := range x.open {
		err = errors.Join(err, s.Close())
	}
	x.open = nil
	x.ids.close()
	x.docs.close()
	return err
}

// Get returns document n, counted from 0.
func (x *Index) Get(ctx context.Context, n int64) (document.Doc, error) {
	i, inShard, err := x.locate(ctx, n)
	if err != nil {
		return document.Doc{}, err
	}
	s, err := x.keepOpen(ctx, i)
	if err != nil {
		return document.Doc{}, err
	}
	return x.get(ctx, s, inShard)
}

// locate counts the documents of shards until it reaches number n.
func (x *Index) locate(ctx context.Context, n int64) (shard int, inShard int64, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	before := func(i int) int64 {
		if i == 0 {
			return 0
		}
		return x.ends[i-1]
	}
	for i := len(x.ends); i < len(x.Dataset.Shards) && (n < 0 || before(i) <= n); i++ {
		var counts format.Counts
		if listed := x.Dataset.Shards[i].Listed; listed != nil {
			counts = read.CountsOf(*listed)
		} else if counts, err = x.Dataset.Shards[i].Count(ctx); err != nil {
			return 0, 0, err
		}
		x.ends = append(x.ends, before(i)+counts.Documents)
	}
	if total := before(len(x.ends)); n < 0 || n >= total {
		return 0, 0, fmt.Errorf("%s: number %d: %w; there are %d, counted from 0", x.Dataset.Path, n, ErrNotFound, total)
	}
	shard, _ = slices.BinarySearch(x.ends, n+1)
	return shard, n - before(shard), nil
}

func (x *Index) get(ctx context.Context, s *read.OpenedShard, n int64) (document.Doc, error) {
	if s.Indexed != nil {
		doc, err := s.Indexed.Get(int(n), x.Detail)
		return doc, s.WithPath(err)
	}
	x.unindexedMu.Lock()
	defer x.unindexedMu.Unlock()
	return x.docs.get(ctx, s, n)
}

// Find yields the documents that have an id, in order. An error ends the sequence.
func (x *Index) Find(ctx context.Context, id string) iter.Seq2[document.Doc, error] {
	return func(yield func(document.Doc, error) bool) {
		found := false
		search := func(s *read.OpenedShard) error {
			numbers, err := x.candidates(ctx, s, id)
			for i := 0; i < len(numbers) && err == nil; i++ {
				var doc document.Doc
				if doc, err = x.get(ctx, s, int64(numbers[i])); err != nil || doc.ID() != id {
					continue
				}
				if found = true; !yield(doc, nil) {
					return errStopped
				}
			}
			return err
		}
		err := x.searchShards(ctx, search)
		if err == nil && !found {
			err = fmt.Errorf("%s: id %q: %w; cat --as jsonl shows the ids", x.Dataset.Path, id, ErrNotFound)
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(document.Doc{}, err)
		}
	}
}

var errStopped = errors.New("the caller wants no more")

// searchShards keeps the shards open only from its second call, so that one search maps one pack at a time.
func (x *Index) searchShards(ctx context.Context, search func(*read.OpenedShard) error) (err error) {
	isFirst := !x.searched.Swap(true)
	for i := 0; i < len(x.Dataset.Shards) && err == nil; i++ {
		var s *read.OpenedShard
		if isFirst {
			err = x.Dataset.Shards[i].With(ctx, read.StartOnly, search)
		} else if s, err = x.keepOpen(ctx, i); err == nil {
			err = search(s)
		}
	}
	return err
}

// candidates returns the numbers, in order, of the shard's documents that have an id, and rarely of others.
func (x *Index) candidates(ctx context.Context, s *read.OpenedShard, id string) ([]int, error) {
	if s.Indexed != nil {
		numbers, err := s.Indexed.Find(id)
		return numbers, s.WithPath(err)
	}
	x.unindexedMu.Lock()
	defer x.unindexedMu.Unlock()
	return x.ids.find(ctx, s, id)
}
