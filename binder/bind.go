package binder

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/corpuspack/corpuspack/binder/internal/rowflate"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/view"
)

// The entries of a document that has no categories, known spaces and no span groups.
const (
	noCats       = "\x80"
	knownSpaces  = "\x81\xb2has_unknown_spaces\xc2"
	noSpanGroups = "\xc4\x01\x90"
)

// Bind compresses a tokenized batch. Each document's id and metadata become its
// user_data["id"] and, if it has any, user_data["meta"].
func Bind(batch *document.Batch) (*Piece, error) {
	if err := batch.CheckTokens(); err != nil {
		return nil, err
	}
	tokens := batch.Tokens()
	for attr := range tokens.Annotations {
		return nil, fmt.Errorf("the documents have annotations such as %v, and DocBins are written with ORTH and NORM alone; write packs instead", attr)
	}
	if count := len(tokens.Words); int64(count)*rowBytes > MaxField {
		return nil, fmt.Errorf("the batch that starts with document %q has %d tokens of %d bytes each, and %w; cut the document into smaller ones",
			batch.Doc(0).ID(), count, rowBytes, ErrTooLarge)
	}

	p := &Piece{documents: batch.Len(), strings: []stringSet{newStringSet(tokens.Lexemes)}}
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
	p.columns[lengthsColumn] = compress(func(w *bufio.Writer) {
		for doc := range batch.Docs() {
			_, _ = w.Write(binary.LittleEndian.AppendUint32(w.AvailableBuffer(), uint32(doc.Len())))
		}
	})
	p.columns[catsColumn] = repeated(noCats, batch.Len())
	p.columns[flagsColumn] = repeated(knownSpaces, batch.Len())
	p.columns[spanGroupsColumn] = repeated(noSpanGroups, batch.Len())
	return p, nil
}

var rowCompressors = sync.Pool{New: func() any { return new(rowflate.Compressor) }}

func compressRows(t *document.Tokens) deflated {
	if len(t.Words) == 0 {
		return deflated{}
	}
	c := rowCompressors.Get().(*rowflate.Compressor)
	defer rowCompressors.Put(c)
	blocks, adler := c.Compress(t)
	return deflated{[][]byte{bytes.Clone(blocks)}, int64(len(t.Words)) * rowBytes, adler}
}

func repeated(entry string, times int) deflated {
	return compress(func(w *bufio.Writer) {
		for range times {
			_, _ = w.WriteString(entry)
		}
	})
}
