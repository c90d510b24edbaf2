package table

import (
	"errors"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/row"
)

// A groupReader reads a row group that a [groupWriter] has made.
type groupReader struct {
	columns row.Columns
	pages   []*pageReader // one for each leaf of the schema
}

func newGroupReader(c row.Columns, data []byte, chunks []chunk) (*groupReader, error) {
	g := &groupReader{columns: c}
	for i, leaf := range leavesOf(c) {
		page, err := newPageReader(data[:chunks[i].Bytes], chunks[i], leaf.isInList())
		if err != nil {
			return nil, err
		}
		g.pages, data = append(g.pages, page), data[chunks[i].Bytes:]
	}
	return g, nil
}

func (g *groupReader) next(r *row.Row) error {
	r.Reset(g.columns)
	r.Record = document.Record{ID: g.pages[0].string(), Text: g.pages[1].string(), Meta: metaOfCell(g.pages[2].string())}
	pages := g.readLabels(g.pages[3:], &r.Labels)
	if g.columns.Tokens {
		var hasSpaces bool
		r.Tokens, _ = readList(pages[0], 1, r.Tokens, pages[0].string) // they are checked against the text
		r.Spaces, hasSpaces = readList(pages[1], 1, r.Spaces, pages[1].boolean)
		r.UnknownSpaces = !hasSpaces
	}
	for i := range r.Values {
		if v, p := &r.Values[i], pages[2+i]; v.Attr.IsNumber() {
			v.Numbers, _ = readList(p, 1, v.Numbers, p.number)
		} else {
			v.Strings, _ = readList(p, 1, v.Strings, p.string)
		}
	}
	if slices.ContainsFunc(g.pages, func(p *pageReader) bool { return p.failed }) {
		return errPage
	}
	isUTF8 := allUTF8(r.Tokens)
	for _, v := range r.Values {
		isUTF8 = isUTF8 && allUTF8(v.Strings)
	}
	if !isUTF8 {
		return errors.New("a token or an attribute is not UTF-8")
	}
	return nil
}

func allUTF8(texts []string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool { return !utf8.ValidString(text) })
}

// readLabels returns the pages that come after those of the labels. The fields of
// a list's elements all have the same levels, so only those of the first are read.
func (g *groupReader) readLabels(pages []*pageReader, labels *document.Standoff) []*pageReader {
	if g.columns.Cats {
		labels.Cats, _ = readList(pages[0], 1, nil, func() document.Cat { return readCat(pages) })
		pages = pages[2:]
	}
	if g.columns.Entities {
		labels.Entities, labels.HasEntities = readList(pages[0], 1, nil, func() document.Entity { return readSpan(pages) })
		pages = pages[spanLeaves:]
	}
	if g.columns.Spans {
		labels.Groups, _ = readList(pages[0], 1, nil, func() document.StandoffGroup {
			spans, _ := readList(pages[1], 2, nil, func() document.Entity { return readSpan(pages[1:]) })
			return document.StandoffGroup{Name: readLabel(pages[0]), Spans: spans}
		})
		if len(labels.Groups) == 0 {
			pages[1].list(2) // the row's null
		}
		pages = pages[1+spanLeaves:]
	}
	return pages
}

// readList appends the next list of a column, and reports whether it is present.
func readList[T any](p *pageReader, depth byte, items []T, read func() T) (_ []T, present bool) {
	n, present := p.list(depth)
	for ; n > 0 && !p.failed; n-- {
		items = append(items, read())
	}
	return items, present
}

func readCat(pages []*pageReader) document.Cat {
	cat := document.Cat{Label: readLabel(pages[0]), Score: pages[1].float()}
	if math.IsNaN(cat.Score) || math.IsInf(cat.Score, 0) {
		pages[1].failed = true
	}
	return cat
}

func readSpan(pages []*pageReader) document.Entity {
	return document.Entity{
		Start: int(pages[0].number()), End: int(pages[1].number()),
		Label: readLabel(pages[2]), KBID: readLabel(pages[3]), ID: readLabel(pages[4]),
	}
}

// readLabel copies a string, since a batch keeps its labels and should not keep their pages.
func readLabel(p *pageReader) string {
	label := p.string()
	p.failed = p.failed || !utf8.ValidString(label)
	return strings.Clone(label)
}

func (g *groupReader) isAtEnd() bool {
	return !slices.ContainsFunc(g.pages, func(p *pageReader) bool { return len(p.values) > 0 })
}
