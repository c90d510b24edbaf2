package huffman

import (
	"encoding/binary"
	"slices"
)

// stepTableBits is how many bits of the input pick an entry of a context's table.
const stepTableBits = 11

// A stepEntry says all that is needed to take a step. From its lowest bits up, it has the number of bits that the step
// takes, plain bits included (6); the space flag (1); whether it is a match of one symbol (1); the next context, shifted
// to index the table (16); the number of plain bits (8); and what those are added to (32).
// It is 0 for a step that is rare or takes more work.
type stepEntry uint64

const (
	spaceBit     = 1 << 6
	repeatBit    = 1 << 7
	contextShift = 8
	plainShift   = 24
)

// A stepReader decodes the words of version 2.
type stepReader struct {
	table    [classCount << stepTableBits]stepEntry
	groups   []group
	contexts []uint8 // by place
	steps    *modelDecoder
	spelling *modelDecoder
}

func newStepReader(g *grouping, models *[modelCount]*modelDecoder) *stepReader {
	s := &stepReader{groups: g.groups, steps: models[wordModel], spelling: models[spellingModel], contexts: make([]uint8, len(g.places)-1)}
	for entry, step := range g.steps {
		if step != endStep {
			s.contexts[g.places[entry]] = g.groups[step-firstGroupStep].context
		}
	}
	for context := range uint32(classCount) {
		for prefix, table := 0, s.table[context<<stepTableBits:][:1<<stepTableBits]; prefix < len(table); {
			symbol, length := s.steps.decode(context, uint64(prefix)<<(64-stepTableBits))
			if length > stepTableBits {
				prefix++
				continue
			}
			for entry, end := s.entryFor(symbol, length), prefix+1<<(stepTableBits-length); prefix < end; prefix++ {
				table[prefix] = entry
			}
		}
	}
	return s
}

func (s *stepReader) entryFor(symbol uint32, length uint) stepEntry {
	var entry, base, plain stepEntry
	switch step := symbol / 2; {
	case step >= firstGroupStep:
		g := s.groups[step-firstGroupStep]
		entry, base, plain = stepEntry(g.context)<<(contextShift+stepTableBits), stepEntry(g.first), stepEntry(g.bits)
	case step >= firstMatchStep && step < firstMatchStep+distanceSizes:
		plain = stepEntry(step - firstMatchStep)
		entry, base = repeatBit, 1<<plain
	default:
		return 0
	}
	return entry | base<<32 | plain<<plainShift | stepEntry(symbol%2)*spaceBit | (stepEntry(length) + plain)
}

func (s *stepReader) read(r *bitReader, w *decodedWords, limit int) bool {
	symbols, context := w.symbols, uint32(plainContext)
	for r.left() >= 0 && len(symbols) <= limit {
		symbols = slices.Grow(symbols, 1+maxMatch)
		symbols, context = s.readCommon(r, symbols, context)
		symbol := s.steps.read(r, context)
		step, first := symbol/2, len(symbols)
		context = plainContext
		switch {
		case step >= firstGroupStep:
			g := s.groups[step-firstGroupStep]
			symbols, context = append(symbols, 2*(g.first+r.read(uint(g.bits)))), uint32(g.context)
		case step >= firstMatchStep:
			size, length := uint(step-firstMatchStep)%distanceSizes, int(step-firstMatchStep)/distanceSizes+1
			distance := 1<<size + int(r.read(size))
			if length == longMatch {
				length += min(r.readNumber(), maxMatch)
			}
			if distance > first || length > maxMatch {
				return false
			}
			// The first symbol gets its flag before it can be copied again.
			symbols = append(symbols, symbols[first-distance]&^1|symbol%2)
			for i := 1; i < length; i++ {
				symbols = append(symbols, symbols[first-distance+i])
			}
			if last := symbols[len(symbols)-1] / 2; length > 1 && int(last) < len(s.contexts) {
				context = uint32(s.contexts[last])
			}
		case step == spellStep:
			symbols = append(symbols, 2*(uint32(len(s.contexts))+w.spelledCount()))
			var ok bool
			if w.spelled, ok = spellingRepeats.read(w.spelled, r, s.spelling, limit); !ok || !w.endSpelled() {
				return false
			}
		default:
			w.symbols, w.finalSpace = symbols, symbol%2 == 1
			// A space belongs to the token before it.
			return len(symbols) > 0 && symbols[0]%2 == 0 || len(symbols) == 0 && !w.finalSpace
		}
		symbols[first] |= symbol % 2
	}
	return false
}

// readCommon takes steps until the table lacks one, or symbols is full, or the record is near its end.
// It calls nothing, so that its variables stay in registers.
func (s *stepReader) readCommon(r *bitReader, symbols []uint32, context uint32) ([]uint32, uint32) {
	data, at, n, out := r.data, r.at, len(symbols), symbols[:cap(symbols)]
	row, window := uint64(context)<<stepTableBits, r.peek()
	for n < len(out) && at/8+8 <= uint(len(data)) {
		// The window still has the bits that pick the entry, so that look-up does not wait for this load.
		entry := s.table[(row|window>>(64-stepTableBits))%uint64(len(s.table))]
		window = binary.BigEndian.Uint64(data[at/8:at/8+8]) << (at % 8)
		if entry == 0 {
			break
		}
		number := uint32(entry>>32) + uint32(window>>(-entry&63))&(1<<(entry>>plainShift&31)-1)
		symbol := 2 * number
		if entry&repeatBit != 0 {
			if int(number) > n {
				break
			}
			symbol = out[n-int(number)] &^ 1
		}
		out[n] = symbol | uint32(entry/spaceBit&1)
		n++
		window <<= entry & 63
		at += uint(entry & 63)
		row = uint64(uint16(entry >> contextShift))
	}
	r.at = at
	return out[:n], uint32(row >> stepTableBits)
}
