package binder

import (
	"cmp"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/vocab"
)

// A sortEntry has four bytes of a lexeme, as one number.
type sortEntry struct{ head, index uint32 }

// sortByText sorts lexemes that agree in so many bytes. It is a radix sort, since each comparison would be a branch that cannot be predicted.
func sortByText(entries, scratch []sortEntry, lexemes *vocab.Lexemes, agreed int) {
	const fewEntries, longestPrefix = 48, 32
	for i, e := range entries {
		text, head := lexemes.Text(e.index), uint32(0)
		for at := agreed; at < min(agreed+4, len(text)); at++ {
			head |= uint32(text[at]) << (24 - 8*(at-agreed))
		}
		entries[i].head = head
	}
	if len(entries) <= fewEntries || agreed >= longestPrefix {
		slices.SortFunc(entries, func(a, b sortEntry) int {
			if a.head != b.head {
				return cmp.Compare(a.head, b.head)
			}
			return strings.Compare(lexemes.Text(a.index), lexemes.Text(b.index))
		})
		return
	}
	from, to := entries, scratch[:len(entries)]
	for shift := 0; shift < 32; shift += 8 {
		var starts [256]uint32
		for _, e := range from {
			starts[byte(e.head>>shift)]++
		}
		for b, total := 0, uint32(0); b < len(starts); b++ {
			starts[b], total = total, total+starts[b]
		}
		for _, e := range from {
			to[starts[byte(e.head>>shift)]] = e
			starts[byte(e.head>>shift)]++
		}
		from, to = to, from
	}
	for len(entries) > 0 {
		end := 1
		for end < len(entries) && entries[end].head == entries[0].head {
			end++
		}
		if end > 1 {
			sortByText(entries[:end], scratch, lexemes, agreed+4)
		}
		entries = entries[end:]
	}
}
