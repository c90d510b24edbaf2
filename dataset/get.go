package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/layout"
)

// ErrNotFound means that no document has the number or the id.
var ErrNotFound = errors.New("there is no such document")

// windowBytes is about how much memory the documents of a DocBin may keep between requests. A shard of the default size fits.
const windowBytes = 160 << 20

// randomAccess keeps shards open between requests. A DocBin can only be read from
// its start, so of those it keeps the ids, and a window on the last one used.
type randomAccess struct {
	mu     sync.Mutex
	shards map[int]*openShard
	ends   []int64 // by shard, as far as they are counted: the number of documents up to its end

	docBinMu sync.Mutex
	ids      map[*openShard]map[string][]int
	window   window
}

// A window is consecutive documents of a DocBin.
type window struct {
	shard *openShard
	first int64
	docs  []document.Doc
	bytes int
}

func (d *Dataset) kept(ctx context.Context, i int) (s *openShard, err error) {
	r := &d.random
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.shards[i] == nil {
		// The shard outlives this request.
		if s, err = d.open(context.WithoutCancel(ctx), d.shards[i]); err != nil {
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
	r.shards = nil
	r.ids = nil
	r.window = window{}
	return err
}

// Get returns document n, counted from 0. From packs it reads that document's
// record alone. From DocBins it has to read its shard.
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
		listed := d.shards[i].listed
		if listed == nil {
			listed = new(Shard)
			if err := d.withShard(ctx, d.shards[i], func(s *openShard) error { return s.countInto(ctx, listed) }); err != nil {
				return 0, 0, err
			}
		}
		r.ends = append(r.ends, before(i)+listed.Documents)
	}
	if total := before(len(r.ends)); n < 0 || n >= total {
		return 0, 0, fmt.Errorf("%s: number %d: %w; there are %d, counted from 0", d.path, n, ErrNotFound, total)
	}
	shard, _ = slices.BinarySearch(r.ends, n+1)
	return shard, n - before(shard), nil
}

func (r *randomAccess) get(ctx context.Context, s *openShard, n int64) (document.Doc, error) {
	if s.pack != nil {
		doc, err := s.pack.Get(s.packer, int(n))
		return doc, s.blame(err)
	}
	r.docBinMu.Lock()
	defer r.docBinMu.Unlock()
	w := &r.window
	if w.shard != s || n < w.first || n >= w.end() {
		if err := w.move(ctx, s, n); err != nil {
			return document.Doc{}, err
		}
	}
	if n >= w.end() {
		return document.Doc{}, fmt.Errorf("%s: the shard has fewer documents than its manifest says; %s", s.path, layout.RestoreFile)
	}
	return w.docs[n-w.first], nil
}

func (w *window) end() int64 { return w.first + int64(len(w.docs)) }

// move fills the window from a DocBin, so that it has document n.
func (w *window) move(ctx context.Context, s *openShard, n int64) error {
	*w = window{}
	err := s.eachBatch(ctx, func(batch *document.Batch) error {
		if w.bytes > windowBytes && n < w.end() {
			return errStopped
		} else if w.bytes > windowBytes {
			*w = window{first: w.end()}
		}
		t := batch.Tokens()
		bytesPerToken := 9 + 4*len(t.Annotations)
		w.docs = slices.AppendSeq(w.docs, batch.Docs())
		w.bytes += batch.TextBytes() + len(t.Words)*bytesPerToken
		return nil
	})
	if err != nil && !errors.Is(err, errStopped) {
		return err
	}
	w.shard = s
	return nil
}

// Find returns every document that has this id, in order. If none has, the error is [ErrNotFound].
func (d *Dataset) Find(ctx context.Context, id string) (docs []document.Doc, err error) {
	for i := range d.shards {
		s, err := d.kept(ctx, i)
		if err != nil {
			return nil, err
		}
		numbers, err := d.random.find(ctx, s, id)
		if err != nil {
			return nil, err
		}
		for _, n := range numbers {
			doc, err := d.random.get(ctx, s, int64(n))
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

func (r *randomAccess) find(ctx context.Context, s *openShard, id string) ([]int, error) {
	if s.pack != nil {
		numbers, err := s.pack.Find(s.packer, id)
		return numbers, s.blame(err)
	}
	r.docBinMu.Lock()
	defer r.docBinMu.Unlock()
	if r.ids[s] == nil {
		ids, n := map[string][]int{}, 0
		err := s.eachBatch(ctx, func(batch *document.Batch) error {
			for doc := range batch.Docs() {
				ids[strings.Clone(doc.ID())] = append(ids[doc.ID()], n)
				n++
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if r.ids == nil {
			r.ids = map[*openShard]map[string][]int{}
		}
		r.ids[s] = ids
	}
	return r.ids[s][id], nil
}
