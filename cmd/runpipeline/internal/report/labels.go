package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/internal/labels"
)

const listedLabels = 30

// topCats returns the labels that a document scores highest for. Python allows any value, and only numbers and booleans count.
func topCats(doc document.Doc) []string {
	encoded := doc.Extras().Cats
	if encoded == "" {
		return nil
	}
	decoder := msgpack.NewDecoder(strings.NewReader(encoded))
	entries, _ := decoder.DecodeMapLen() // the shard's reader has checked the map
	var cats []document.Cat
	for range entries {
		key, keyErr := decoder.DecodeRaw()
		value, valueErr := decoder.DecodeRaw()
		if keyErr != nil || valueErr != nil {
			break
		}
		if cat := (document.Cat{Score: scoreOf(value)}); cat.Score > 0 && msgpack.Unmarshal(key, &cat.Label) == nil {
			cats = append(cats, cat)
		}
	}
	return labels.Top(cats)
}

func scoreOf(value msgpack.RawMessage) (score float64) {
	var isTrue bool
	if msgpack.Unmarshal(value, &score) != nil && msgpack.Unmarshal(value, &isTrue) == nil && isTrue {
		return 1
	}
	return score
}

func countEntities(entities map[string]int64, t *document.Tokens) {
	types := t.Column(document.EntType)
	if types == nil {
		return
	}
	counts := map[uint32]int64{}
	for i, mark := range t.Column(document.EntIOB) {
		if mark == document.IOBBegin && types[i] != 0 {
			counts[types[i]]++
		}
	}
	for index, count := range counts {
		entities[strings.Clone(t.Lexemes.Text(index))] += count
	}
}

// A labelTable has the commonest labels of one kind.
type labelTable struct {
	Title, Unit string
	Parts       []string // the names of a held-out set's folders
	Rows        []labelRow
	Omitted     int64
	Notes       []string
}

type labelRow struct {
	bar
	Parts []string // the label's count in each
}

func describeLabels(all document.LabelTally, documents int64, folders []folder) (tables []labelTable) {
	if len(all.Cats) > 0 {
		table := newLabelTable("Categories", "documents", all.Cats, cmp.Or(all.Documents, sum(all.Cats)))
		table.addParts(folders, func(t document.LabelTally) map[string]int64 { return t.Cats })
		if all.Documents != 0 && all.Documents != documents {
			table.Notes = append(table.Notes, "These were counted before cutting, in "+figure.Count(all.Documents, "document")+".")
		}
		if len(all.Tied) > 0 {
			table.Notes = append(table.Notes, "A document with several categories counts under each.")
		}
		if all.Uncategorized > 0 {
			table.Notes = append(table.Notes, "Without any category: "+figure.Count(all.Uncategorized, "document")+".")
		}
		tables = append(tables, table)
	}
	addTable := func(title, unit string, kind func(document.LabelTally) map[string]int64) {
		if counts := kind(all); len(counts) > 0 {
			table := newLabelTable(title, unit, counts, sum(counts))
			table.addParts(folders, kind)
			tables = append(tables, table)
		}
	}
	addTable("Entities", "entities", func(t document.LabelTally) map[string]int64 { return t.Entities })
	addTable("Spans", "spans", func(t document.LabelTally) map[string]int64 { return t.Spans })
	return tables
}

func sum(counts map[string]int64) (total int64) {
	for _, count := range counts {
		total += count
	}
	return total
}

func newLabelTable(title, unit string, counts map[string]int64, total int64) labelTable {
	names := labels.ByCount(counts)
	table := labelTable{Title: title, Unit: unit, Omitted: int64(max(len(names)-listedLabels, 0))}
	for _, label := range names[:min(len(names), listedLabels)] {
		row := labelRow{bar: countBar(label, counts[label], total)}
		row.Percent = percentOf(counts[label], counts[names[0]])
		table.Rows = append(table.Rows, row)
	}
	return table
}

// addParts adds a column for each part of a held-out set, if their manifests have counts of this kind.
func (t *labelTable) addParts(folders []folder, kind func(document.LabelTally) map[string]int64) {
	if !slices.ContainsFunc(folders, func(f folder) bool { return f.part != "" && kind(f.Labels) != nil }) {
		return
	}
	for _, f := range folders {
		t.Parts = append(t.Parts, f.part)
		for i := range t.Rows {
			t.Rows[i].Parts = append(t.Rows[i].Parts, figure.Number(kind(f.Labels)[t.Rows[i].Label]))
		}
	}
}
