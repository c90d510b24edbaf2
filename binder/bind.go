package binder

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/corpuspack/corpuspack/binder/internal/rowflate"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/view"
)

// The entries of a document that has nothing special.
const (
	emptyMap      = "\x80"
	knownSpaces   = "\x81\xb2has_unknown_spaces\xc2"
	unknownSpaces = "\x81\xb2has_unknown_spaces\xc3"
)

// Bind compresses a tokenized batch, with all its attributes and extras. Unless a document
// has user data of its own, its id and any metadata become user_data["id"] and user_data["meta"].
// The piece shares no memory with the batch.
func Bind(batch *document.Batch) (*Piece, error) {
	if err := check(batch); err != nil {
		return nil, err
	}
	tokens := batch.Tokens()
	p := &Piece{attrs: tokens.Attrs(), documents: batch.Len(), strings: []stringSet{newStringSet(tokens.Lexemes)}}
	var err error
	p.columns[userDataColumn] = compress(func(w *bufio.Writer) { err = writeUserData(w, batch) })
	if err != nil {
		return nil, err
	}
	p.columns[tokensColumn] = compressRows(tokens)
	p.columns[spacesColumn] = compress(func(w *bufio.Writer) {
		// A bool is one byte, 0 or 1, which is the stored form too.
		_, _ = w.Write(view.Bytes(tokens.Spaces))
	})
	p.columns[lengthsColumn] = perDocument(batch, func(w *bufio.Writer, doc document.Doc) {
		_, _ = w.Write(binary.LittleEndian.AppendUint32(w.AvailableBuffer(), uint32(doc.Len())))
	})
	p.columns[catsColumn] = perDocument(batch, func(w *bufio.Writer, doc document.Doc) {
		_, _ = w.WriteString(cmp.Or(doc.Extras().Cats, emptyMap))
	})
	p.columns[flagsColumn] = perDocument(batch, func(w *bufio.Writer, doc document.Doc) {
		if doc.Extras().UnknownSpaces {
			_, _ = w.WriteString(unknownSpaces)
		} else {
			_, _ = w.WriteString(knownSpaces)
		}
	})
	encoder := msgpack.NewEncoder(nil)
	p.columns[spanGroupsColumn] = perDocument(batch, func(w *bufio.Writer, doc document.Doc) {
		encoder.Reset(w)
		_ = encoder.EncodeBytes(encodeSpanGroups(doc.Extras().SpanGroups))
	})
	if tokens.Extras != nil {
		p.strings = append(p.strings, newStringSet(spanStrings(tokens.Extras)))
	}
	return p, nil
}

// check refuses what would make a file that spaCy cannot load.
func check(batch *document.Batch) error {
	if err := batch.CheckTokens(); err != nil {
		return err
	}
	tokens := batch.Tokens()
	if count, size := int64(len(tokens.Words)), RowBytes(tokens.Attrs()); count*size > MaxField {
		return fmt.Errorf("the batch that starts with document %q has %d tokens of %d bytes each, and %w; cut the document into smaller ones",
			batch.Doc(0).ID(), count, size, ErrTooLarge)
	}
	for doc := range batch.Docs() {
		extras := doc.Extras()
		err := cmp.Or(doc.CheckAnnotations(), checkMap("its cats", extras.Cats), checkMap("its user data", extras.UserData))
		for _, group := range extras.SpanGroups {
			err = cmp.Or(err, checkMap("the attributes of its span group", group.Attrs))
		}
		if err != nil {
			return fmt.Errorf("document %q: %w; correct its annotations", doc.ID(), err)
		}
	}
	return nil
}

var rowCompressors = sync.Pool{New: func() any { return new(rowflate.Compressor) }}

func compressRows(t *document.Tokens) (rows deflated) {
	c := rowCompressors.Get().(*rowflate.Compressor)
	defer rowCompressors.Put(c)
	if t.Attrs() == document.TokenizerAttrs && len(t.Words) > 0 {
		blocks, adler := c.Compress(t)
		return inMemory(bytes.Clone(blocks), int64(len(t.Words))*RowBytes(t.Attrs()), adler)
	}
	const cellsAtOnce = 1 << 18
	attrs := t.Attrs().Columns()
	step := min(cellsAtOnce/len(attrs), len(t.Words))
	buffer := make([]uint64, step*len(attrs))
	for first := 0; first < len(t.Words); first += step {
		end := min(first+step, len(t.Words))
		cells := buffer[:(end-first)*len(attrs)]
		fillCells(cells, t, attrs, first)
		blocks, adler := c.CompressCells(cells)
		rows.append(inMemory(bytes.Clone(blocks), int64(len(cells))*cellBytes, adler))
	}
	return rows
}

// fillCells writes the rows from a token on. It takes a few at a time, so that they stay in the processor's cache for all the attributes.
func fillCells(cells []uint64, t *document.Tokens, attrs []document.Attr, first int) {
	const rowsAtOnce = 128
	width := len(attrs)
	for rows := range slices.Chunk(cells, rowsAtOnce*width) {
		for place, attr := range attrs {
			isNumber := attr.IsNumber()
			for row, value := range t.Column(attr)[first:][:len(rows)/width] {
				if isNumber {
					rows[row*width+place] = uint64(int32(value))
				} else {
					rows[row*width+place] = t.Lexemes.ID(value)
				}
			}
		}
		first += rowsAtOnce
	}
}

func perDocument(batch *document.Batch, write func(*bufio.Writer, document.Doc)) deflated {
	return compress(func(w *bufio.Writer) {
		for doc := range batch.Docs() {
			write(w, doc)
		}
	})
}
