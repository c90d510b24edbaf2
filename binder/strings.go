package binder

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/vmihailenco/msgpack/v5"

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
	return unsafe.String(unsafe.SliceData(body), len(body)), header + len(body)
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
	// Most comparisons are settled by the first eight bytes, as one number.
	type entry struct {
		head  uint64
		index uint32
	}
	entries, size := make([]entry, 0, lexemes.Len()), 0
	for i := uint32(1); int(i) < lexemes.Len(); i++ {
		var head [8]byte
		copy(head[:], lexemes.Text(i))
		entries = append(entries, entry{binary.BigEndian.Uint64(head[:]), i})
		size += 1 + len(lexemes.Text(i))
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.head != b.head {
			return cmp.Compare(a.head, b.head)
		}
		return strings.Compare(lexemes.Text(a.index), lexemes.Text(b.index))
	})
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
			merged, a = append(merged, a[:sizeA]...), a[sizeA:]
		case order > 0:
			merged, b = append(merged, b[:sizeB]...), b[sizeB:]
		default:
			merged, a, b = append(merged, a[:sizeA]...), a[sizeA:], b[sizeB:]
		}
	}
	return append(append(merged, a...), b...)
}

// A stringList is the DocBin's list of strings.
type stringList struct {
	entries deflated
	count   int
	err     error
}

// startList makes the list in the background. The last shard of a job is written
// when there is nothing else left to do, so its time counts in full.
func startList(sets []stringSet) <-chan stringList {
	done := make(chan stringList, 1)
	go func() {
		var list stringList
		var checker sync.WaitGroup
		set := union(sets)
		for range set.all() {
			list.count++
		}
		checker.Go(func() { list.err = set.checkIDs(list.count) })
		list.entries = compress(func(w *bufio.Writer) {
			encoder := msgpack.NewEncoder(w)
			for text := range set.all() {
				_ = encoder.EncodeString(text)
			}
		})
		checker.Wait()
		done <- list
	}()
	return done
}

// checkIDs fails if two of the count strings share an id. Text can be made to do
// that, and spaCy would then read one word as the other without notice.
func (s stringSet) checkIDs(count int) error {
	ids := make([]uint64, 0, count)
	for text := range s.all() {
		ids = append(ids, vocab.ID(text))
	}
	slices.Sort(ids)
	for i := 1; i < len(ids); i++ {
		if ids[i] == ids[i-1] {
			words := slices.DeleteFunc(slices.Collect(s.all()), func(text string) bool { return vocab.ID(text) != ids[i] })
			return fmt.Errorf("the words %.100q and %.100q have the same spaCy id, so a DocBin cannot hold both; remove one from the text", words[0], words[1])
		}
	}
	return nil
}
