package document

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A Drop is a document that a step has left out on request. A [Skip], in contrast, is a record that was bad.
type Drop struct {
	ID     string `json:"id"`
	Step   string `json:"step"`
	Reason string `json:"reason"`
	// Kept is the id of the document that stays in place of a duplicate. OtherLabels means that their labels differ.
	Kept        string `json:"kept,omitempty"`
	OtherLabels bool   `json:"other_labels,omitzero"`
	// Match is the id of the excluded text that the document overlaps, and MatchFile is where that is.
	Match     string `json:"match,omitempty"`
	MatchFile string `json:"match_file,omitempty"`
	// TextHash is [Doc.TextHash].
	TextHash string `json:"text_hash,omitempty"`
	// Index is the document's place in its batch as that was read. It keeps the drops of several steps in input order.
	Index int `json:"-"`
}

// Drop returns the batch without the documents for which reason is not empty, and enters each in the batch's account.
// A reason is a short name for a rule, such as "too_short", since documents are counted by it.
func (b *Batch) Drop(step string, reason func(Doc) string) *Batch {
	return b.DropAs(func(doc Doc) (Drop, bool) {
		if why := reason(doc); why != "" {
			return doc.Dropped(step, why), true
		}
		return Drop{}, false
	})
}

// DropAs is [Batch.Drop] for a step that adds to the entries that [Doc.Dropped] gives.
func (b *Batch) DropAs(entry func(Doc) (drop Drop, isDropped bool)) *Batch {
	var drops []Drop
	kept := b.Filter(func(doc Doc) bool {
		drop, isDropped := entry(doc)
		if isDropped {
			if len(drops) == cap(drops) { // append grows a long slice in small steps
				drops = slices.Grow(drops, min(3*len(drops), b.Len()-doc.index))
			}
			drops = append(drops, drop)
		}
		return !isDropped
	})
	if len(drops) > 0 && len(b.Account.Drops) == 0 {
		kept.Account.Drops = slices.Clip(drops)
	} else if len(drops) > 0 {
		kept.Account.Drops = slices.Concat(b.Account.Drops, drops)
		slices.SortStableFunc(kept.Account.Drops, func(x, y Drop) int { return cmp.Compare(x.Index, y.Index) })
	}
	return kept
}

// Dropped returns the entry that [Batch.Drop] would make for the document. It does not keep the batch alive.
func (d Doc) Dropped(step, reason string) Drop {
	return Drop{ID: strings.Clone(d.ID()), Step: step, Reason: reason, TextHash: d.TextHash(), Index: d.IndexAsRead()}
}

// IndexAsRead returns the place that the document had in its batch before any was left out.
func (d Doc) IndexAsRead() int {
	if d.index < len(d.batch.indexesAsRead) {
		return d.batch.indexesAsRead[d.index]
	}
	return d.index
}

// DropCounts count dropped documents by step, and then by reason.
type DropCounts map[string]map[string]int64

// CountDrops counts drops by step and reason. It returns nil if there are none.
func CountDrops(drops []Drop) DropCounts {
	if len(drops) == 0 {
		return nil
	}
	counts := DropCounts{}
	for _, drop := range drops {
		if counts[drop.Step] == nil {
			counts[drop.Step] = map[string]int64{}
		}
		counts[drop.Step][drop.Reason]++
	}
	return counts
}

// Plus returns the sum of two counts, and changes neither.
func (c DropCounts) Plus(other DropCounts) DropCounts {
	if len(other) == 0 {
		return c
	}
	sum := maps.Clone(other)
	for step, reasons := range c {
		sum[step] = sumCounts(reasons, other[step])
	}
	return sum
}

// Total returns the number of documents.
func (c DropCounts) Total() (total int64) {
	for _, reasons := range c {
		for _, count := range reasons {
			total += count
		}
	}
	return total
}
