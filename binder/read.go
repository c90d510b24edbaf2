package binder

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

// Read yields the documents of a DocBin file in batches: their words, norms and
// spaces, and the "id" and "meta" of their user data. Other attributes and user
// data are not read. An error ends the sequence.
//
// The file is decompressed twice, first to check it and then for its tokens,
// which are therefore never all in memory.
func Read(file io.ReaderAt, size int64) iter.Seq2[*document.Batch, error] {
	return func(yield func(*document.Batch, error) bool) {
		r, err := newReader(file, size)
		for err == nil && r.doc < len(r.lengths) {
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

type reader struct {
	*outline
	rows       *bufio.Reader
	row        []byte
	orth, norm int // columns of a row; norm is -1 if there is none
	doc, token int // the next of each
	used       vocab.Selection
}

func newReader(file io.ReaderAt, size int64) (*reader, error) {
	o, err := readOutline(io.NewSectionReader(file, 0, size))
	if err != nil {
		return nil, err
	}
	s, err := openStream(io.NewSectionReader(file, 0, size))
	if err != nil {
		return nil, err
	}
	if _, err := io.CopyN(io.Discard, s.plain, o.rowsOffset); err != nil {
		return nil, err
	}
	return &reader{
		outline: o, rows: s.plain, row: make([]byte, 8*len(o.attrs)),
		orth: slices.Index(o.attrs, attrOrth), norm: slices.Index(o.attrs, attrNorm),
	}, nil
}

func (r *reader) nextBatch() (*document.Batch, error) {
	batch, tokens := &document.Batch{}, &document.Tokens{}
	r.used.Reset(r.strings.Lexemes())
	for ; r.doc < len(r.lengths) && batch.Len() < document.BatchDocs && len(tokens.Words) < document.BatchTokens; r.doc++ {
		record, err := r.nextDocument(tokens)
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", r.doc+1, err)
		}
		batch.Append(record)
		tokens.Ends = append(tokens.Ends, uint32(len(tokens.Words)))
	}
	tokens.Lexemes = r.used.Lexemes()
	return batch.WithTokens(tokens), nil
}

func (r *reader) nextDocument(tokens *document.Tokens) (record document.Record, err error) {
	if r.doc < len(r.userData) {
		if record.ID, record.Meta, err = readUserData(r.userData[r.doc]); err != nil {
			return record, fmt.Errorf("its user data cannot be read (%w); save the DocBin without it", err)
		}
	}
	var text strings.Builder
	for i := range r.lengths[r.doc] {
		if _, err := io.ReadFull(r.rows, r.row); err != nil {
			return record, err
		}
		word, wordFound := r.strings.Find(binary.LittleEndian.Uint64(r.row[8*r.orth:]))
		norm, normFound := uint32(0), true
		if r.norm >= 0 {
			norm, normFound = r.strings.Find(binary.LittleEndian.Uint64(r.row[8*r.norm:]))
		}
		if word == 0 || !wordFound || !normFound {
			return record, damaged(fmt.Errorf("the text or norm of token %d is not among the strings", i+1))
		}
		spaced := r.spaces[r.token] != 0 || r.doc < len(r.unknownSpaces) && r.unknownSpaces[r.doc]
		r.token++
		tokens.Words = append(tokens.Words, r.used.Select(word))
		tokens.Norms = append(tokens.Norms, r.used.Select(norm))
		tokens.Spaces = append(tokens.Spaces, spaced)
		text.WriteString(r.strings.Lexemes().Text(word))
		if spaced {
			text.WriteByte(' ')
		}
	}
	record.Text = text.String()
	return record, nil
}
