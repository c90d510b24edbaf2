package binder

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/corpuspack/corpuspack/document"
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
	if count := len(tokens.Words); int64(count)*rowBytes > MaxField {
		return nil, fmt.Errorf("the batch that starts with document %q has %d tokens of %d bytes each, and %w; cut the document into smaller ones",
			batch.Doc(0).ID(), count, rowBytes, ErrTooLarge)
	}

	p := &Piece{documents: batch.Len(), strings: newStringSet(tokens.Lexemes)}
	var err error
	p.columns[userDataColumn] = compress(func(w *bufio.Writer) { err = writeUserData(w, batch) })
	if err != nil {
		return nil, err
	}
	p.columns[tokensColumn] = compress(func(w *bufio.Writer) { writeRows(w, tokens) })
	p.columns[spacesColumn] = compress(func(w *bufio.Writer) {
		// A bool is one byte, 0 or 1, which is the stored form too.
		_, _ = w.Write(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(tokens.Spaces))), len(tokens.Spaces)))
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

func writeRows(w *bufio.Writer, t *document.Tokens) {
	var rows [1024 * rowBytes]byte
	for done := 0; done < len(t.Words); {
		count := min(len(t.Words)-done, len(rows)/rowBytes)
		for i := range count {
			binary.LittleEndian.PutUint64(rows[i*rowBytes:], t.Lexemes.ID(t.Words[done+i]))
			binary.LittleEndian.PutUint64(rows[i*rowBytes+8:], t.Lexemes.ID(t.Norms[done+i]))
		}
		_, _ = w.Write(rows[:count*rowBytes])
		done += count
	}
}

func repeated(entry string, times int) deflated {
	return compress(func(w *bufio.Writer) {
		for range times {
			_, _ = w.WriteString(entry)
		}
	})
}
