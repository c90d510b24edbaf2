// Package concordance prints matches with the tokens around them, as aligned text or as JSON Lines.
package concordance

import (
	"bufio"
	"iter"
	"strconv"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/row"
	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/matcher"
)

// A Style says how matches are printed.
type Style struct {
	JSON bool
	// Context is the number of tokens on each side.
	Context int
	// Colour is for text on a terminal.
	Colour bool
}

// A Chunk is the lines of some consecutive matches in one batch. It shares no memory with the batch.
// The documents' indexes are left out until it is written, since the batches before it may not have been counted yet.
type Chunk struct {
	text  []byte
	lines []line
}

type line struct {
	doc          int // in the batch
	indexAt, end int // in the chunk's text. A line that has no index has 0 for the first.
}

// chunkBytes is small enough for the first lines to come at once.
const chunkBytes = 32 << 10

// Chunks yields the lines for up to so many of a batch's matches. An error ends the sequence.
func (s Style) Chunks(batch *document.Batch, matches iter.Seq2[matcher.Match, error], most int64) iter.Seq2[Chunk, error] {
	return func(yield func(Chunk, error) bool) {
		var c Chunk
		var e excerpt
		left := most
		for m, err := range matches {
			if err != nil {
				yield(Chunk{}, err)
				return
			}
			e.fill(batch, m, s.Context)
			added := line{doc: m.Doc}
			if s.JSON {
				c.text, added.indexAt = e.appendJSON(c.text)
			} else {
				c.text = e.appendText(c.text, s)
			}
			added.end = len(c.text)
			c.lines = append(c.lines, added)
			if left--; left == 0 {
				break
			}
			if len(c.text) >= chunkBytes {
				if !yield(c, nil) {
					return
				}
				c = Chunk{make([]byte, 0, chunkBytes+chunkBytes/8), make([]line, 0, len(c.lines))}
			}
		}
		if len(c.lines) > 0 {
			yield(c, nil)
		}
	}
}

// Write prints up to so many lines, given the index of the first document of their batch, and returns their number.
// The writer keeps any error.
func (c Chunk) Write(w *bufio.Writer, first, most int64) int64 {
	lines, start := c.lines[:min(int64(len(c.lines)), most)], 0
	for _, l := range lines {
		if l.indexAt > 0 {
			_, _ = w.Write(c.text[start:l.indexAt])
			_, _ = w.Write(strconv.AppendInt(w.AvailableBuffer(), first+int64(l.doc), 10))
			start = l.indexAt
		}
		_, _ = w.Write(c.text[start:l.end])
		start = l.end
	}
	return int64(len(lines))
}

// An excerpt is a match and its context. Together its three parts are a stretch of the document's text.
type excerpt struct {
	matcher.Match
	documentID         string
	left, match, right []byte
	scratch            []byte
}

func (e *excerpt) fill(batch *document.Batch, m matcher.Match, context int) {
	t := batch.Tokens()
	first, last := t.Bounds(m.Doc)
	start, end := first+m.Start, first+m.End
	e.Match, e.documentID = m, batch.Doc(m.Doc).ID()
	e.left, e.match, e.right = e.left[:0], e.match[:0], e.right[:0]
	for i := start - min(context, m.Start); i < start; i++ {
		e.left = appendSpace(append(e.left, t.Lexemes.Text(t.Words[i])...), t.Spaces[i])
	}
	for i := start; i < end; i++ {
		e.match = appendSpace(append(e.match, t.Lexemes.Text(t.Words[i])...), t.Spaces[i] && i < end-1)
	}
	for i := end; i < end+min(context, last-end); i++ {
		e.right = append(appendSpace(e.right, t.Spaces[i-1]), t.Lexemes.Text(t.Words[i])...)
	}
}

func appendSpace(dst []byte, isWanted bool) []byte {
	if isWanted {
		return append(dst, ' ')
	}
	return dst
}

// appendJSON also returns where the document's index belongs.
func (e *excerpt) appendJSON(dst []byte) (_ []byte, indexAt int) {
	dst = append(row.Quote(append(dst, `{"id": `...), e.documentID), `, "index": `...)
	indexAt = len(dst)
	dst = strconv.AppendInt(append(dst, `, "start": `...), int64(e.Start), 10)
	dst = strconv.AppendInt(append(dst, `, "end": `...), int64(e.End), 10)
	dst = row.Quote(append(dst, `, "label": `...), e.Label)
	if e.ID != "" {
		dst = row.Quote(append(dst, `, "pattern_id": `...), e.ID)
	}
	dst = row.Quote(append(dst, `, "left": `...), view.String(e.left))
	dst = row.Quote(append(dst, `, "match": `...), view.String(e.match))
	dst = row.Quote(append(dst, `, "right": `...), view.String(e.right))
	return append(dst, "}\n"...), indexAt
}
