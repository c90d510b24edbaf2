package tokencache

import (
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

func TestOneBatchCannotPassTheLimit(t *testing.T) {
	defer func(most int64) { maxBytes = most }(maxBytes)
	const size = 4 + 10*4 + 10
	tokens := &document.Tokens{Lexemes: vocab.NewLexemes(0), Ends: []uint32{10}, Words: make([]uint32, 10), Spaces: make([]bool, 10)}
	for limit, want := range map[int64]int64{size: size, size - 1: 0} {
		maxBytes = limit
		c := Cache{keeping: true}
		if c.put(key{}, columnsOf(tokens)); c.file.Size() != want {
			t.Errorf("under a limit of %d bytes, it keeps %d", limit, c.file.Size())
		}
	}
}
