package binder

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/klauspost/compress/flate"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/view"
)

// Read yields the documents of a DocBin, or of spaCy 2.0's Binder, in batches, with
// all their annotations and extras. An error ends the sequence. The batches share no
// memory with the file or with each other. For a file that is cut short, the error is [io.ErrUnexpectedEOF].
//
// A document's id and metadata are the "id" and "meta" of its user data. Without an
// id it gets name:N, where N counts from 1, or none if name is empty.
//
// The file is read twice, first for all but its tokens, so memory follows its list of
// strings. A checksum of the whole file is verified before any document is yielded.
// Large columns go through a temporary file.
func Read(file io.ReaderAt, size int64, name string) iter.Seq2[*document.Batch, error] {
	return ReadDetail(file, size, name, document.Everything)
}

// ReadDetail is [Read] for a caller that needs less of each document. The rest is neither decoded nor checked.
func ReadDetail(file io.ReaderAt, size int64, name string, detail document.Detail) iter.Seq2[*document.Batch, error] {
	return func(yield func(*document.Batch, error) bool) {
		r := &reader{name: name, detail: detail}
		defer r.spilled.Close()
		err := r.open(file, size)
		for err == nil && r.doc < r.documents() {
			var batch *document.Batch
			if batch, err = r.nextBatch(); err == nil && !yield(batch, nil) {
				return
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// Verify checks what [Read] takes on trust from a file that has an index: that it
// decompresses as one stream with the right checksum, as spaCy will read it.
func Verify(file io.ReaderAt, size int64) error {
	s, err := openStream(file, size)
	if err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, s.plain); err != nil {
		return s.damagedHere(err)
	}
	return s.checkEnd()
}

// A reader makes batches of a DocBin's documents. It reads the rows from the file, and all else from the outline.
type reader struct {
	outline
	name    string
	detail  document.Detail
	cursors [columnCount]*bufio.Reader
	entries [columnCount]*decoder
	doc     int64 // the next
	// The sizes of the last batch, from which room is made for the next.
	lastTokens int64
	lastText   int

	attrColumns []attrColumn // of the open batch, ORTH first
	recent      *recentStrings

	rows        []uint64
	text, entry []byte
	userData    userDataReader
}

func (r *reader) open(file io.ReaderAt, size int64) error {
	s, err := openStream(file, size)
	if err != nil {
		return err
	}
	if s.indexed, err = findRows(file, size); err != nil {
		return err
	}
	if err := r.read(s); err != nil {
		return err
	}
	for c := spacesColumn; c < columnCount; c++ {
		if r.cursors[c], err = r.cursor(c); err != nil {
			return err
		}
		r.entries[c] = newDecoder(r.cursors[c])
	}
	r.lastTokens = r.Tokens / max(r.documents()/document.BatchDocs, 1)
	r.recent = newRecentStrings(r.strings)
	if s.jumped {
		s.file.Reset(s.indexed.rows)
		r.cursors[tokensColumn] = bufio.NewReaderSize(flate.NewReader(s.file), 32<<10)
		return nil
	}
	if err := s.rewind(io.NewSectionReader(file, 0, size)); err != nil {
		return err
	}
	r.cursors[tokensColumn] = s.plain
	return s.copy(io.Discard, r.rowsOffset)
}

func (r *reader) nextBatch() (*document.Batch, error) {
	batch := &document.Batch{}
	attrs := r.Attrs()
	if r.detail != document.Everything {
		attrs = 0
	}
	t := &document.Tokens{OmitNorms: !attrs.Has(document.Norm)}
	r.recent.startBatch()
	r.attrColumns = r.attrColumns[:0]
	room := min(r.Tokens, document.BatchTokens+document.BatchTokens/8, r.lastTokens+r.lastTokens/4)
	for _, attr := range attrs.Columns() {
		r.attrColumns = append(r.attrColumns, attrColumn{attr, slices.Index(r.Columns, attr), make([]uint32, 0, room)})
	}
	t.Spaces = make([]bool, 0, room)
	batch.Grow(min(r.lastText+r.lastText/4, 2*document.BatchBytes))
	first := r.doc
	size, dataSize := 0, 0
	isFull := func() bool {
		hasEnoughBytes := size >= 2*document.BatchBytes || dataSize >= document.MaxBatchData/2
		return hasEnoughBytes || batch.Len() >= document.BatchDocs || len(t.Spaces) >= document.BatchTokens
	}
	for ; r.doc < r.documents() && !isFull(); r.doc++ {
		record, extras, err := r.nextDocument(t)
		if err != nil {
			return nil, r.errInDocument(err)
		}
		batch.Append(record)
		t.Ends = append(t.Ends, uint32(len(t.Spaces)))
		t.AppendExtras(extras)
		size += len(record.Text) + len(record.Meta) + extras.Size()
		dataSize += document.DataSize(record, &extras)
	}
	r.lastTokens, r.lastText = int64(len(t.Spaces)), batch.TextBytes()
	if r.detail == document.TextOnly {
		return batch, nil
	}
	r.finishColumns(t)
	batch = batch.WithTokens(t)
	for i := range batch.Len() {
		if err := batch.Doc(i).CheckAnnotations(); err != nil {
			return nil, damaged(fmt.Errorf("document %d: %w", first+int64(i)+1, err))
		}
	}
	return batch, nil
}

func (r *reader) errInDocument(cause error) error {
	err := fmt.Errorf("document %d: %w", r.doc+1, cause)
	if _, isSound := errors.AsType[unlistedError](cause); isSound {
		return err
	}
	return damaged(err)
}

func (r *reader) finishColumns(t *document.Tokens) {
	t.Lexemes = r.recent.used.Lexemes()
	t.Words = r.attrColumns[0].values
	if t.OmitNorms {
		t.Norms = make([]uint32, len(t.Words))
	}
	for _, c := range r.attrColumns[1:] {
		if c.attr == document.Norm {
			t.Norms = c.values
			continue
		}
		if t.Annotations == nil {
			t.Annotations = map[document.Attr][]uint32{}
		}
		t.Annotations[c.attr] = c.values
	}
}

func (r *reader) nextDocument(t *document.Tokens) (record document.Record, extras document.Extras, err error) {
	if record, extras, err = r.readExtras(); err != nil {
		return record, extras, err
	}
	length, err := readLength(r.cursors[lengthsColumn])
	r.text = r.text[:0]
	const rowsAtOnce = 256
	for done := 0; done < length && err == nil; done += rowsAtOnce {
		err = r.readTokens(t, done, min(rowsAtOnce, length-done), extras.UnknownSpaces)
	}
	record.Text = view.String(r.text)
	return record, extras, err
}
