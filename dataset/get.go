package dataset

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
)

// ErrNotFound means that no document has the number or the id.
var ErrNotFound = errors.New("there is no such document")

// randomAccess keeps shards open between requests. A shard without an index can only be read
// from its start, so the ids and the documents that have been read wait in temporary files.
type randomAccess struct {
	mu     sync.Mutex
	shards map[int]*OpenedShard
	ends   []int64 // by shard, as far as they are counted: the number of documents up to its end
	// searched is whether Find has been called before.
	searched atomic.Bool

	unindexedMu sync.Mutex
	ids         idIndex
	docs        docCache
}

func (d *Dataset) kept(ctx context.Context, i int) (s *OpenedShard, err error) {
	r := &d.random
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.shards[i] == nil {
		// The shard outlives this request.
		if s, err = d.shards[i].Open(context.WithoutCancel(ctx), AtRandom); err != nil {
			return nil, err
		}
		if r.shards == nil {
			r.shards = map[int]*OpenedShard{}
		}
		r.shards[i] = s
	}
	return r.shards[i], nil
}

// Close releases the shards and the temporary files that [Dataset.Get] and [Dataset.Find] have opened.
// Neither may be running.
func (d *Dataset) Close() (err error) {
	r := &d.random
	for _, s := range r.shards {
		err = errors.Join(err, s.Close())
	}
	r.shards = nil
	r.ids.close()
	r.docs.close()
	return err
}

// Get returns document n, counted from 0. From packs it reads that document's
// record alone. In any other format it has to read its shard, and the second time it
// does so it keeps the shard's documents in a temporary file.
func (d *Dataset) Get(ctx context.Context, n int64) (document.Doc, error) {
	i, inShard, err := d.locate(ctx, n)
	if err != nil {
		return document.Doc{}, err
	}
	s, err := d.kept(ctx, i)
	if err != nil {
		return document.Doc{}, err
	}
	return d.random.get(ctx, s, inShard)
}

// locate counts the documents of shards until it reaches number n.
func (d *Dataset) locate(ctx context.Context, n int64) (shard int, inShard int64, err error) {
	r := &d.random
	r.mu.Lock()
	defer r.mu.Unlock()
	before := func(i int) int64 {
		if i == 0 {
			return 0
		}
		return r.ends[i-1]
	}
	for i := len(r.ends); i < len(d.shards) && (n < 0 || before(i) <= n); i++ {
		var counts format.Counts
		if listed := d.shards[i].Listed; listed != nil {
			counts = CountsOf(*listed)
		} else if counts, err = d.shards[i].Count(ctx); err != nil {
			return 0, 0, err
		}
		r.ends = append(r.ends, before(i)+counts.Documents)
	}
	if total := before(len(r.ends)); n < 0 || n >= total {
		return 0, 0, fmt.Errorf("%s: number %d: %w; there are %d, counted from 0", d.path, n, ErrNotFound, total)
	}
	shard, _ = slices.BinarySearch(r.ends, n+1)
	return shard, n - before(shard), nil
}

func (r *randomAccess) get(ctx context.Context, s *OpenedShard, n int64) (document.Doc, error) {
	if s.Indexed != nil {
		doc, err := s.Indexed.Get(int(n))
		return doc, s.WithPath(err)
	}
	r.unindexedMu.Lock()
	defer r.unindexedMu.Unlock()
	return r.docs.get(ctx, s, n)
}

// Find returns every document that has this id, in order. If none has, the error is [ErrNotFound].
// The first call reads all the shards but packs, and keeps an index of their ids in a temporary file.
func (d *Dataset) Find(ctx context.Context, id string) (docs []document.Doc, _ error) {
	for doc, err := range d.FindEach(ctx, id) {
		if err != nil {
			return nil, err
		}
		docs = append(docs, doc)
	}
	return docs, nil
}

// FindEach is [Dataset.Find], a document at a time, for an id that very many may share. An error ends the sequence.
func (d *Dataset) FindEach(ctx context.Context, id string) iter.Seq2[document.Doc, error] {
	return func(yield func(document.Doc, error) bool) {
		found := false
		search := func(s *OpenedShard) error {
			numbers, err := d.random.candidates(ctx, s, id)
			for i := 0; i < len(numbers) && err == nil; i++ {
				var doc document.Doc
				if doc, err = d.random.get(ctx, s, int64(numbers[i])); err != nil || doc.ID() != id {
					continue
				}
				if found = true; !yield(doc, nil) {
					return errStopped
				}
			}
			return err
		}
		err := d.searchShards(ctx, search)
		if err == nil && !found {
			err = fmt.Errorf("%s: id %q: %w; cat --as jsonl shows the ids", d.path, id, ErrNotFound)
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(document.Doc{}, err)
		}
	}
}

var errStopped = errors.New("the caller wants no more")

// searchShards keeps the shards open only from its second call, so that one search maps one pack at a time.
func (d *Dataset) searchShards(ctx context.Context, search func(*OpenedShard) error) (err error) {
	isFirst := !d.random.searched.Swap(true)
	for i := 0; i < len(d.shards) && err == nil; i++ {
		var s *OpenedShard
		if isFirst {
			err = d.shards[i].With(ctx, StartOnly, search)
		} else if s, err = d.kept(ctx, i); err == nil {
			err = search(s)
		}
	}
	return err
}

// candidates returns the numbers, in order, of the shard's documents that have an id, and rarely of others.
func (r *randomAccess) candidates(ctx context.Context, s *OpenedShard, id string) ([]int, error) {
	if s.Indexed != nil {
		numbers, err := s.Indexed.Find(id)
		return numbers, s.WithPath(err)
	}
	r.unindexedMu.Lock()
	defer r.unindexedMu.Unlock()
	return r.ids.find(ctx, s, id)
}
