package binder

import (
	"encoding/binary"
	"iter"
	"strings"
	"sync"

	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/vocab"
)

// A stringSet is distinct strings in byte order, each after its length as a
// uvarint. Being sorted, sets merge without a hash table and compress well.
// It is never changed once made.
type stringSet []byte

func (s stringSet) add(text string) stringSet {
	return append(binary.AppendUvarint(s, uint64(len(text))), text...)
}

// first returns the first string, and the bytes that it takes in the set.
func (s stringSet) first() (text string, size int) {
	length, header := uint64(s[0]), 1
	if length >= 0x80 {
		length, header = binary.Uvarint(s)
	}
	body := s[header : header+int(length)]
	return view.String(body), header + len(body)
}

func (s stringSet) all() iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := s; len(rest) > 0; {
			text, size := rest.first()
			if !yield(text) {
				return
			}
			rest = rest[size:]
		}
	}
}

// newStringSet returns the strings of a table, less the empty one.
func newStringSet(lexemes *vocab.Lexemes) stringSet {
	entries, size := make([]sortEntry, 0, lexemes.Len()), 0
	for i := uint32(1); int(i) < lexemes.Len(); i++ {
		entries = append(entries, sortEntry{index: i})
		size += 1 + len(lexemes.Text(i))
	}
	sortByText(entries, make([]sortEntry, len(entries)), lexemes, 0)
	set, previous := make(stringSet, 0, size), ""
	for _, e := range entries {
		if text := lexemes.Text(e.index); text != previous {
			set, previous = set.add(text), text
		}
	}
	return set
}

func union(sets []stringSet) stringSet {
	switch len(sets) {
	case 0:
		return nil
	case 1:
		return sets[0]
	}
	var a stringSet
	var other sync.WaitGroup
	other.Go(func() { a = union(sets[:len(sets)/2]) })
	b := union(sets[len(sets)/2:])
	other.Wait()
	merged := make(stringSet, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		textA, sizeA := a.first()
		textB, sizeB := b.first()
		switch order := strings.Compare(textA, textB); {
		case order < 0:
			merged = append(merged, a[:sizeA]...)
			a = a[sizeA:]
		case order > 0:
			merged = append(merged, b[:sizeB]...)
			b = b[sizeB:]
		default:
			merged = append(merged, a[:sizeA]...)
			a = a[sizeA:]
			b = b[sizeB:]
		}
	}
	return append(append(merged, a...), b...)
}
