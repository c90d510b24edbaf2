package huffman

import (
	"math/bits"
	"slices"
)

// stepTableBits is how many bits of the input pick an entry of a context's table.
const stepTableBits = 11

// A stepEntry describes a common step:
//
//	bits 0 to 5    its length in bits, with its plain ones
//	bit 6          set unless it stands for an entry of the dictionary
//	bits 11 to 14  the context after it
//	from bit 15    its symbol
//
// It is 0 for a step that is rare: the end, a long match, or one with a long codeword.
type stepEntry uint32

type stepTable [classCount << stepTableBits]stepEntry

const (
	notEntry    = 1 << 6
	contextMask = (classCount - 1) << stepTableBits
	symbolShift = stepTableBits + 4
)

// A stepMeaning turns a step's plain bits into a symbol, of a place or of a match's distance: twice their number is added to base.
type stepMeaning struct{ base, mask uint32 }

// A stepReader decodes the words of version 2.
type stepReader struct {
	table stepTable
	// These are by symbol. The length is that of a match, or 0.
	meanings          []stepMeaning
	lengths, contexts []uint8

	firstSpelled    uint32
	steps, spelling *modelDecoder
}

func newStepReader(g *grouping, models *[modelCount]*modelDecoder) *stepReader {
	s := &stepReader{steps: models[wordModel], spelling: models[spellingModel], firstSpelled: uint32(len(g.places) - 1)}
	for symbol := range uint32(2 * g.stepCount()) {
		var first, plainBits, length, context uint32
		if step := symbol / 2; step >= firstGroupStep {
			in := g.groups[step-firstGroupStep]
			first, plainBits, context = in.first, uint32(in.bits), uint32(in.context)
		} else if step >= firstMatchStep {
			length, plainBits = (step-firstMatchStep)/distanceSizes+1, (step-firstMatchStep)%distanceSizes
			first, context = 1<<plainBits, contextAfterMatch(length)
		}
		s.meanings = append(s.meanings, stepMeaning{2*first + symbol%2, 1<<plainBits - 1})
		s.lengths, s.contexts = append(s.lengths, uint8(length)), append(s.contexts, uint8(context))
	}
	for context := range uint32(classCount) {
		s.steps.eachPrefix(context, stepTableBits, func(symbol uint32, length uint, first, end int) {
			entry := stepEntry(symbol<<symbolShift) | stepEntry(s.contexts[symbol])<<stepTableBits | stepEntry(length+s.plainBits(symbol))
			if symbol/2 < firstGroupStep {
				entry |= notEntry
			}
			for prefix := first; prefix < end && symbol/2 != endStep && s.lengths[symbol] != longMatch; prefix++ {
				s.table[context<<stepTableBits+uint32(prefix)] = entry
			}
		})
	}
	return s
}

func (s *stepReader) plainBits(symbol uint32) uint { return uint(bits.Len32(s.meanings[symbol].mask)) }

// A stepCursor is how far a record's steps have been taken.
type stepCursor struct {
	*bitReader
	symbols     []uint32
	context     uint32
	nextSpelled uint32 // its symbol, without a flag
	cells       []cell // those that will be needed first
}

func (s *stepReader) read(r *bitReader, w *decodedWords, limit int) bool {
	c := stepCursor{r, w.symbols, plainContext, 2 * s.firstSpelled, w.wanted}
	for {
		c.symbols = slices.Grow(c.symbols, maxMatch+longMatch)
		s.takeCommon(&c)
		symbol := s.steps.read(r, c.context)
		if r.left() < 0 || len(c.symbols) > limit {
			return false
		}
		w.symbols, w.finalSpace = c.symbols, symbol%2 == 1
		if symbol/2 == endStep {
			break
		}
		if !s.take(&c, symbol) {
			return false
		}
	}
	for range c.nextSpelled/2 - s.firstSpelled {
		var ok bool
		if w.spelled, ok = spellingRepeats.read(w.spelled, r, s.spelling, limit); !ok || !w.endSpelled() || r.left() < 0 {
			return false
		}
	}
	// A space belongs to the token before it.
	if len(w.symbols) == 0 {
		return !w.finalSpace
	}
	return w.symbols[0]%2 == 0
}

// take takes any step but the end, whose symbol has been read. It fails if a match is too long, or starts before the first symbol.
func (s *stepReader) take(c *stepCursor, symbol uint32) bool {
	value, length := s.meanings[symbol].base+2*c.read(s.plainBits(symbol)), int(s.lengths[symbol])
	c.context = uint32(s.contexts[symbol])
	if symbol/2 == spellStep {
		value, c.nextSpelled = value+c.nextSpelled, c.nextSpelled+2
	}
	if length == 0 {
		c.symbols = append(c.symbols, value)
		return true
	}
	if length == longMatch {
		length += min(c.readNumber(), maxMatch)
	}
	from := len(c.symbols) - int(value/2)
	if from < 0 || length > maxMatch {
		return false
	}
	symbols := append(c.symbols, c.symbols[from]&^1|value%2)
	for i := 1; i < length; i++ {
		symbols = append(symbols, symbols[from+i])
	}
	c.symbols = symbols
	return true
}
