package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/figure"
)

const listedLabels = 50

// labelCounts count as a [document.LabelTally] does, for datasets whose manifest has none.
type labelCounts struct{ cats, entities map[string]int64 }

func newLabelCounts() labelCounts { return labelCounts{map[string]int64{}, map[string]int64{}} }

func (l labelCounts) countCat(doc document.Doc) {
	if label := topCat(doc); label != "" {
		l.cats[label]++
	}
}

// topCat returns the first label with the highest score above 0, or "". Python allows any value, and only numbers and booleans count.
func topCat(doc document.Doc) (top string) {
	cats := doc.Extras().Cats
	if cats == "" {
		return ""
	}
	decoder := msgpack.NewDecoder(strings.NewReader(cats))
	entries, _ := decoder.DecodeMapLen() // the shard's reader has checked the map
	highest := 0.0
	for range entries {
		key, keyErr := decoder.DecodeRaw()
		value, valueErr := decoder.DecodeRaw()
		if keyErr != nil || valueErr != nil {
			break
		}
		var label string
		if score := scoreOf(value); score > highest && msgpack.Unmarshal(key, &label) == nil {
			top, highest = label, score
		}
	}
	return top
}

func scoreOf(value msgpack.RawMessage) (score float64) {
	var isTrue bool
	if msgpack.Unmarshal(value, &score) != nil && msgpack.Unmarshal(value, &isTrue) == nil && isTrue {
		return 1
	}
	return score
}

func (l labelCounts) countEntities(t *document.Tokens) {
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
		l.entities[strings.Clone(t.Lexemes.Text(index))] += count
	}
}

// A labelTable has the commonest labels of one kind.
type labelTable struct {
	Title, Unit string
	Parts       []string // the names of a held-out set's folders
	Rows        []labelRow
	Omitted     int64
}

type labelRow struct {
	bar
	Parts []string // the label's count in each
}

func describeLabels(all labelCounts, folders []folder) (tables []labelTable) {
	describe := func(title, unit string, counts map[string]int64, listed func(document.LabelTally) map[string]int64) {
		if len(counts) == 0 {
			return
		}
		table := newLabelTable(title, unit, counts)
		for _, f := range folders {
			if f.part != "" && slices.ContainsFunc(folders, func(f folder) bool { return listed(f.Labels) != nil }) {
				table.addPart(f.part, listed(f.Labels))
			}
		}
		tables = append(tables, table)
	}
	describe("Categories", "documents", all.cats, func(t document.LabelTally) map[string]int64 { return t.Cats })
	describe("Entities", "entities", all.entities, func(t document.LabelTally) map[string]int64 { return t.Entities })
	return tables
}

func newLabelTable(title, unit string, counts map[string]int64) labelTable {
	labels := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), strings.Compare(a, b))
	})
	var total int64
	for _, count := range counts {
		total += count
	}
	table := labelTable{Title: title, Unit: unit, Omitted: int64(max(len(labels)-listedLabels, 0))}
	for _, label := range labels[:min(len(labels), listedLabels)] {
		row := labelRow{bar: countBar(label, counts[label], total)}
		row.Percent = percentOf(counts[label], counts[labels[0]])
		table.Rows = append(table.Rows, row)
	}
	return table
}

func (t *labelTable) addPart(name string, counts map[string]int64) {
	t.Parts = append(t.Parts, name)
	for i := range t.Rows {
		t.Rows[i].Parts = append(t.Rows[i].Parts, figure.Number(counts[t.Rows[i].Label]))
	}
}
