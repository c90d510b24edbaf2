package huffman

import (
	"fmt"
	"iter"
	"slices"

	"github.com/corpuspack/corpuspack/document"
)

// A readAhead has the bytes of a file from start on. It may read as far as end.
type readAhead struct {
	data       []byte
	start, end int
}

// readingTo returns a readAhead that stops at the start of record n.
func (f *File) readingTo(n int) *readAhead {
	a := &readAhead{}
	if n > 0 {
		_, a.end = f.bounds(n - 1)
	}
	return a
}

func (a *readAhead) read(f *File, start, end int) (_ []byte, err error) {
	const most = 1 << 20
	if start < a.start || end > a.start+len(a.data) {
		a.start = start
		if a.data, err = f.read(start, max(end, min(start+most, a.end, int(f.h.IndexOffset)))); err != nil {
			return nil, err
		}
	}
	return a.data[start-a.start : end-a.start], nil
}

// record returns record n, if it is whole and the packer is the one for it.
func (f *File) record(p *Packer, n int, ahead *readAhead) ([]byte, error) {
	if p.fingerprint != f.h.Codebook {
		return nil, fmt.Errorf("the pack was made with the codebook %v, not %v; use the codebook that was written with it", f.h.Codebook, p.fingerprint)
	}
	if p.version != f.h.Version {
		return nil, damage(4, 6, "the pack has version %d, and its codebook version %d", f.h.Version, p.version)
	}
	if n < 0 || n >= f.Len() {
		return nil, fmt.Errorf("there is no document %d among the pack's %d, which count from 0", n, f.Len())
	}
	start, end, err := f.checkedBounds(n)
	if err != nil {
		return nil, err
	}
	record, err := ahead.read(f, start, end)
	if err != nil {
		return nil, err
	}
	return checkRecord(record, start, n)
}

// decode makes document n the buffer's current one.
func (f *File) decode(b *Buffer, p *Packer, n int, ahead *readAhead) error {
	record, err := f.record(p, n, ahead)
	if err == nil && !b.decode(p, record, maxDocumentBytes) {
		start, end := f.bounds(n)
		return damage(start, end, "document %d: %v", n, errBadRecord)
	}
	return err
}

// readInto adds document n to the buffer's batch.
func (f *File) readInto(b *Buffer, p *Packer, n int, ahead *readAhead) error {
	if err := f.decode(b, p, n, ahead); err != nil {
		return err
	}
	b.keep()
	if b.detail == document.Everything {
		b.declared = f.Attrs()
	}
	b.omitNorms = !b.declared.Has(document.Norm)
	return nil
}

// Get returns document n, counted from 0. It shares no memory with the file.
func (f *File) Get(p *Packer, n int) (document.Doc, error) {
	return f.GetDetail(p, n, document.Everything)
}

// GetDetail is [File.Get] for a caller that may need less.
func (f *File) GetDetail(p *Packer, n int, detail document.Detail) (document.Doc, error) {
	b := p.buffer(detail)
	defer p.buffers.Put(b)
	if err := f.readInto(b, p, n, &readAhead{}); err != nil {
		return document.Doc{}, err
	}
	return b.Batch().Doc(0), nil
}

// Batches yields all the documents, in order, in batches that share no memory with the file.
// An error ends the sequence.
func (f *File) Batches(p *Packer) iter.Seq2[*document.Batch, error] {
	return f.batches(p, 0, f.Len(), document.Everything)
}

// Parts is [File.Batches] in consecutive sequences, which can be read in parallel, for a caller that may need less.
func (f *File) Parts(p *Packer, detail document.Detail) (parts []iter.Seq2[*document.Batch, error]) {
	for first, end := range f.parts() {
		parts = append(parts, f.batches(p, first, end, detail))
	}
	return parts
}

// RecordParts is [File.Parts] for only the ids, texts and metadata. It makes no batches, and so a record is valid only until the next.
func (f *File) RecordParts(p *Packer) (parts []iter.Seq2[document.Record, error]) {
	for first, end := range f.parts() {
		parts = append(parts, func(yield func(document.Record, error) bool) {
			b, ahead := p.buffer(document.TextOnly), f.readingTo(end)
			defer p.buffers.Put(b)
			for n := first; n < end; n++ {
				if err := f.decode(b, p, n, ahead); err != nil {
					yield(document.Record{}, err)
					return
				}
				if !yield(b.record(), nil) {
					return
				}
			}
		})
	}
	return parts
}

// WordParts is [File.Parts] with [document.WordsOnly] for a caller that only looks at each batch, which is valid until the next.
// That is faster, since the columns are not copied, and many batches share one table of strings: the whole dictionary.
func (f *File) WordParts(p *Packer, focus Focus) (parts []iter.Seq2[*document.Batch, error]) {
	table := p.focusTableFor(focus)
	for first, end := range f.parts() {
		parts = append(parts, func(yield func(*document.Batch, error) bool) {
			b, ahead := p.wordBuffer(), f.readingTo(end)
			defer p.wordBuffers.Put(b)
			b.setFocus(table)
			for n := first; n < end; n++ {
				if err := f.readInto(b, p, n, ahead); err != nil {
					yield(nil, err)
					return
				}
				isDue := b.isFull() || len(b.words) >= lentTokens || n == end-1
				if isDue && !b.lend(yield) {
					return
				}
			}
		})
	}
	return parts
}

// parts yields ranges of documents, each of which most often makes one batch.
func (f *File) parts() iter.Seq2[int, int] {
	const partBytes = document.BatchBytes / 6
	return func(yield func(first, end int) bool) {
		for first, n := 0, 0; n < f.Len(); n++ {
			start, _ := f.bounds(first)
			if _, end := f.bounds(n); end-start >= partBytes || n == f.Len()-1 {
				if !yield(first, n+1) {
					return
				}
				first = n + 1
			}
		}
	}
}

func (f *File) batches(p *Packer, first, end int, detail document.Detail) iter.Seq2[*document.Batch, error] {
	return func(yield func(*document.Batch, error) bool) {
		b := p.buffer(detail)
		defer p.buffers.Put(b)
		ahead := f.readingTo(end)
		for n := first; n < end; n++ {
			if err := f.readInto(b, p, n, ahead); err != nil {
				yield(nil, err)
				return
			}
			if b.batch.Len() == 1 && detail != document.WordsOnly {
				b.batch.Grow(f.likelyText(n+1, end))
			}
			if (b.isFull() || n == end-1) && !yield(b.Batch(), nil) {
				return
			}
		}
	}
}

// likelyText estimates how much of the text of some documents will go into one batch.
func (f *File) likelyText(first, end int) int {
	_, from := f.bounds(first - 1)
	_, to := f.bounds(end - 1)
	const margin = 1.2
	return int(min(margin*float64(max(to-from, 0))*float64(f.h.TextBytes)/float64(f.h.IndexOffset), margin*document.BatchBytes))
}

// Verify decodes every document, and checks that the header and the indexes are true of them.
func (f *File) Verify(p *Packer) error {
	var rebuilt fileBuilder
	for batch, err := range f.Batches(p) {
		if err != nil {
			return err
		}
		for doc := range batch.Docs() {
			_, end := f.bounds(len(rebuilt.ends))
			rebuilt.note(end, doc)
		}
	}
	if rebuilt.Tokens != f.h.Tokens || rebuilt.TextBytes != f.h.TextBytes {
		return damage(0, headerSize, "the pack's header counts %d tokens in %d bytes, and its documents have %d in %d", f.h.Tokens, f.h.TextBytes, rebuilt.Tokens, rebuilt.TextBytes)
	}
	if !slices.Equal(rebuilt.appendIndex(nil), f.index) {
		return f.badIndex("is not that of its documents")
	}
	return nil
}
