package table

import (
	"cmp"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/row"
)

// noMeta is what Parquet has for a document without metadata, so that every cell can be parsed.
const noMeta = "{}"

// metaOfCell returns the metadata that a cell stands for, unless a correction says otherwise.
func metaOfCell(cell string) string {
	if cell == noMeta {
		return ""
	}
	return cell
}

// A groupWriter makes a row group of Parquet.
type groupWriter struct {
	columns row.Columns
	pages   []pageWriter // one for each leaf of the schema
	rows    int64
}

func newGroupWriter(c row.Columns, textBytes int) *groupWriter {
	w := &groupWriter{columns: c, pages: make([]pageWriter, len(leavesOf(c)))}
	w.pages[1].values = make([]byte, 0, textBytes+4*document.BatchDocs)
	return w
}

func (w *groupWriter) add(r *row.Row) (string, error) {
	w.rows++
	cell := cmp.Or(r.Meta, noMeta)
	w.pages[0].string(r.ID)
	w.pages[1].string(r.Text)
	w.pages[2].string(cell)
	pages := w.addLabels(w.pages[3:], r.Labels)
	if w.columns.Tokens {
		writeList(&pages[0], true, r.Tokens, (*pageWriter).string)
		writeList(&pages[1], !r.UnknownSpaces, r.Spaces, (*pageWriter).boolean)
	}
	for i, v := range r.Values {
		if v.Attr.IsNumber() {
			writeList(&pages[2+i], true, v.Numbers, (*pageWriter).number)
		} else {
			writeList(&pages[2+i], true, v.Strings, (*pageWriter).string)
		}
	}
	return metaOfCell(cell), nil
}

// addLabels returns the pages that come after those of the labels.
func (w *groupWriter) addLabels(pages []pageWriter, labels document.Standoff) []pageWriter {
	has := labels.Kinds()
	if w.columns.Cats {
		writeList(&pages[0], has.Cats, labels.Cats, func(p *pageWriter, cat document.Cat) { p.string(cat.Label) })
		writeList(&pages[1], has.Cats, labels.Cats, func(p *pageWriter, cat document.Cat) { p.float(cat.Score) })
		pages = pages[2:]
	}
	if w.columns.Entities {
		for i, write := range spanFields {
			writeList(&pages[i], has.Entities, labels.Entities, write)
		}
		pages = pages[spanLeaves:]
	}
	if w.columns.Spans {
		writeList(&pages[0], has.Spans, labels.Groups, func(p *pageWriter, group document.StandoffGroup) { p.string(group.Name) })
		for i, write := range spanFields {
			writeGroups(&pages[1+i], labels.Groups, write)
		}
		pages = pages[1+spanLeaves:]
	}
	return pages
}

// spanFields each write one field of a span.
var spanFields = [spanLeaves]func(*pageWriter, document.Entity){
	func(p *pageWriter, e document.Entity) { p.number(int32(e.Start)) },
	func(p *pageWriter, e document.Entity) { p.number(int32(e.End)) },
	func(p *pageWriter, e document.Entity) { p.string(e.Label) },
	func(p *pageWriter, e document.Entity) { p.string(e.KBID) },
	func(p *pageWriter, e document.Entity) { p.string(e.ID) },
}

// writeList writes a row's list, or null if it is not present.
func writeList[T any](p *pageWriter, present bool, items []T, write func(*pageWriter, T)) {
	if !present {
		p.null()
		return
	}
	p.list(1, 0, len(items))
	for _, item := range items {
		write(p, item)
	}
}

// writeGroups writes one field of the spans of a row's groups, which is a list in a list.
func writeGroups(p *pageWriter, groups []document.StandoffGroup, write func(*pageWriter, document.Entity)) {
	if len(groups) == 0 {
		p.null()
	}
	for i, group := range groups {
		p.list(2, byte(min(i, 1)), len(group.Spans))
		for _, span := range group.Spans {
			write(p, span)
		}
	}
}

func (w *groupWriter) finish() (data []byte, chunks []chunk, err error) {
	chunks = make([]chunk, len(w.pages))
	for i := 0; i < len(w.pages) && err == nil; i++ {
		data, chunks[i], err = w.pages[i].appendPage(data, w.rows)
	}
	return data, chunks, err
}
