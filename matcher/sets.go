package matcher

import (
	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/vocab"
)

// A setTable numbers distinct sets of numbers, each of which is a sorted list. The empty set is number 0.
type setTable struct{ store *vocab.StringStore }

func newSetTable() setTable { return setTable{vocab.NewStringStore()} }

func (t setTable) add(set []uint32) uint32 { return t.store.Add(view.String(view.Bytes(set))) }

// at returns a set, which must not be changed.
func (t setTable) at(number uint32) []uint32 {
	return view.As[uint32](view.StringBytes(t.store.Lexemes().Text(number)))
}

func (t setTable) len() int { return t.store.Lexemes().Len() }

// bytes returns about how much memory the table takes, with what its users keep for each set.
func (t setTable) bytes() int { return t.store.Lexemes().TextBytes() + 48*t.len() }

// A pairCache remembers the result for a pair of numbers, the first of which is not 0, until another pair takes its slot.
type pairCache [1 << pairCacheBits]pairResult

const pairCacheBits = 18

type pairResult struct{ first, second, result uint32 }

func (c *pairCache) slot(first, second uint32) *pairResult {
	return &c[(uint64(first)<<32|uint64(second))*0x9E3779B97F4A7C15>>(64-pairCacheBits)]
}
