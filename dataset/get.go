package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/corpuspack/corpuspack/document"
)

// ErrNotFound means that no document has the number or the id.
var ErrNotFound = errors.New("there is no such document")

// randomAccess keeps shards open between requests. A DocBin can only be read
// whole, so of those it keeps the ids, and the documents of the last one used.
type randomAccess struct {
	mu     sync.Mutex
	shards map[int]*openShard

	docBinMu sync.Mutex
	ids      map[*openShard]map[string][]int
	last     *openShard
	docs     []document.Doc
}

func (d *Dataset) kept(ctx context.Context, i int) (s *openShard, err error) {
	r := &d.random
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.shards[i] == nil {
		if s, err = d.open(ctx, i); err != nil {
			return nil, err
		}
		if r.shards == nil {
			r.shards = map[int]*openShard{}
		}
		r.shards[i] = s
	}
	return r.shards[i], nil
}

// Close releases the shards that [Dataset.Get] and [Dataset.Find] have opened.
// Neither may be running.
func (d *Dataset) Close() (err error) {
	r := &d.random
	for _, s := range r.shards {
		err = errors.Join(err, s.release())
	}
	r.shards, r.ids, r.last, r.docs = nil, nil, nil, nil
	return err
}

// Get returns document n, counted from 0. From packs it reads that document's
// record alone. From DocBins it has to read its whole shard.
func (d *Dataset) Get(ctx context.Context, n int64) (document.Doc, error) {
	i, inShard := 0, n
	if d.manifest != nil {
		if n < 0 || n >= d.manifest.Documents {
			return document.Doc{}, d.outOfRange(n, d.manifest.Documents)
		}
		i, _ = slices.BinarySearch(d.ends, n+1)
		inShard -= d.ends[i] - d.manifest.Shards[i].Documents
	}
	s, err := d.kept(ctx, i)
	if err != nil {
		return document.Doc{}, err
	}
	return d.get(s, inShard)
}

func (d *Dataset) outOfRange(n, count int64) error {
	return fmt.Errorf("%s: number %d: %w; there are %d, counted from 0", d.path, n, ErrNotFound, count)
}

func (d *Dataset) get(s *openShard, n int64) (document.Doc, error) {
	if s.pack != nil {
		if n < 0 || n >= int64(s.pack.Len()) {
			return document.Doc{}, d.outOfRange(n, int64(s.pack.Len()))
		}
		doc, err := s.pack.Get(s.packer, int(n))
		return doc, s.blame(err)
	}
	r := &d.random
	r.docBinMu.Lock()
	defer r.docBinMu.Unlock()
	if err := r.readDocBin(s); err != nil {
		return document.Doc{}, err
	}
	if n < 0 || n >= int64(len(r.docs)) {
		return document.Doc{}, d.outOfRange(n, int64(len(r.docs)))
	}
	return r.docs[n], nil
}

func (r *randomAccess) readDocBin(s *openShard) error {
	if r.last == s {
		return nil
	}
	r.last, r.docs = nil, nil
	if err := s.checkListed(); err != nil {
		return err
	}
	for batch, err := range s.batches() {
		if err != nil {
			return s.blame(err)
		}
		r.docs = slices.AppendSeq(r.docs, batch.Docs())
	}
	r.last = s
	return nil
}

// Find returns every document that has an id, in order. If none has, the error is [ErrNotFound].
func (d *Dataset) Find(ctx context.Context, id string) (docs []document.Doc, err error) {
	for i := range d.shardCount() {
		s, err := d.kept(ctx, i)
		if err != nil {
			return nil, err
		}
		numbers, err := d.random.find(s, id)
		if err != nil {
			return nil, err
		}
		for _, n := range numbers {
			doc, err := d.get(s, int64(n))
			if err != nil {
				return nil, err
			}
			docs = append(docs, doc)
		}
	}
	if len(docs) == 0 {
		return nil, fmt.Errorf("%s: id %q: %w; cat --as jsonl shows the ids", d.path, id, ErrNotFound)
	}
	return docs, nil
}

func (r *randomAccess) find(s *openShard, id string) ([]int, error) {
	if s.pack != nil {
		numbers, err := s.pack.Find(s.packer, id)
		return numbers, s.blame(err)
	}
	r.docBinMu.Lock()
	defer r.docBinMu.Unlock()
	if r.ids[s] == nil {
		if err := r.readDocBin(s); err != nil {
			return nil, err
		}
		ids := map[string][]int{}
		for n, doc := range r.docs {
			ids[strings.Clone(doc.ID())] = append(ids[doc.ID()], n)
		}
		if r.ids == nil {
			r.ids = map[*openShard]map[string][]int{}
		}
		r.ids[s] = ids
	}
	return r.ids[s][id], nil
}
