package wordcount

import (
	"encoding/binary"
	"iter"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/internal/extsort"
	"github.com/corpuspack/corpuspack/internal/spill"
)

// A dictionary finds the count of any word that was counted, without holding them all in memory. The words are
// sorted, in small blocks of a temporary file, and those that were last asked for are cached. Words that
// occur once are left out, since they are most words, and a word that is not found must be one of them.
type dictionary struct {
	file    spill.Buffer
	bounds  []string // for each block, a string above all earlier words, and not above its first
	offsets []int64  // of each block, and of the end
	block   []byte

	cache              map[string]int64
	cacheBytes, memory int
}

const dictionaryBlockBytes = 1 << 10

// newDictionary takes words in the order of their bytes. Close it when done.
func newDictionary(words iter.Seq2[Word, error], memory int) (*dictionary, error) {
	d := &dictionary{bounds: []string{""}, offsets: []int64{0}, cache: map[string]int64{}, memory: memory}
	var previous string
	for word, err := range words {
		if err == nil && word.Tokens > 1 {
			err = d.add(word, previous)
			previous = word.Text
		}
		if err != nil {
			d.close()
			return nil, err
		}
	}
	d.offsets = append(d.offsets, d.file.Size())
	if _, err := d.file.Section(0, d.file.Size()); err != nil { // which lets it be read
		d.close()
		return nil, err
	}
	return d, nil
}

func (d *dictionary) add(word Word, previous string) error {
	d.block = binary.AppendUvarint(extsort.AppendString(d.block[:0], word.Text), uint64(word.Tokens))
	if filled := d.file.Size() - d.offsets[len(d.offsets)-1]; filled > 0 && filled+int64(len(d.block)) > dictionaryBlockBytes {
		shared := 0
		for shared < len(previous) && previous[shared] == word.Text[shared] {
			shared++
		}
		d.bounds, d.offsets = append(d.bounds, strings.Clone(word.Text[:shared+1])), append(d.offsets, d.file.Size())
	}
	_, err := d.file.Write(d.block)
	return err
}

func (d *dictionary) close() { d.file.Close() }

func (d *dictionary) count(word string) (int64, error) {
	if count, found := d.cache[word]; found {
		return count, nil
	}
	count, err := d.read(word)
	if d.cacheBytes += bytesPerWord + len(word); d.cacheBytes > d.memory {
		clear(d.cache)
		d.cacheBytes = 0
	}
	d.cache[strings.Clone(word)] = count
	return count, err
}

func (d *dictionary) read(word string) (int64, error) {
	i, isBound := slices.BinarySearch(d.bounds, word)
	if !isBound {
		i--
	}
	size := int(d.offsets[i+1] - d.offsets[i])
	d.block = slices.Grow(d.block[:0], size)[:size]
	if n, err := d.file.ReadAt(d.block, d.offsets[i]); n < size {
		return 0, err
	}
	for block := extsort.Decoder(d.block); len(block) > 0; {
		if text, count := block.Bytes(), block.Uvarint(); string(text) == word {
			return int64(count), nil
		}
	}
	return 1, nil
}
