package binder

import (
	"bufio"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/corpuspack/corpuspack/vocab"
)

// A stringList is the DocBin's list of strings.
type stringList struct {
	entries deflated
	count   int
	err     error
}

// startList makes the list in the background, on every core. The last shard of
// a job is written when there is nothing else left to do, so its time counts in full.
func startList(sets []stringSet) <-chan stringList {
	done := make(chan stringList, 1)
	go func() {
		var list stringList
		set := union(sets)
		sections, count := set.sections()
		compressed := make([]deflated, len(sections))
		var work sync.WaitGroup
		work.Go(func() { list.err = set.checkIDs(count) })
		workers := runtime.GOMAXPROCS(0)
		for worker := range min(workers, len(sections)) {
			work.Go(func() {
				for i := worker; i < len(sections); i += workers {
					compressed[i] = sections[i].compress()
				}
			})
		}
		work.Wait()
		for _, section := range compressed {
			list.entries.append(section)
		}
		list.count = count
		done <- list
	}()
	return done
}

// sections cuts the set into parts that are worth compressing alone, and counts its strings.
func (s stringSet) sections() (sections []stringSet, count int) {
	const sectionBytes = 256 << 10
	for end := 0; len(s) > 0; count++ {
		_, size := s[end:].first()
		end += size
		if end >= sectionBytes || end == len(s) {
			sections = append(sections, s[:end])
			s = s[end:]
			end = 0
		}
	}
	return sections, count
}

func (s stringSet) compress() deflated {
	return compress(func(w *bufio.Writer) {
		encoder := msgpack.NewEncoder(w)
		for text := range s.all() {
			_ = encoder.EncodeString(text)
		}
	})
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
