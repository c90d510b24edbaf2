package huffman

import (
	"slices"
)

// stepTableBits is how many bits of the input pick an entry of a context's table.
const stepTableBits = 11

// A stepEntry has, from its lowest bits up: the bits that a step takes with its plain ones (6), the context after it (4, at
// stepTableBits), and its symbol. It is 0 for a step that is rare: the end, a long match, or one with a long codeword.
type stepEntry uint32

type stepTable [classCount << stepTableBits]stepEntry

const (
	contextMask = (classCount - 1) << stepTableBits
	symbolShift = stepTableBits + 4
)

// An action is a decoded step. Its low half is a symbol: of a place, or of a match's distance.
// Its high half is 0 for a place, the length of a match, or nextSpelled.
type action uint64

const nextSpelled = maxMatch + 1

// A stepMeaning turns a step's plain bits into an action, to which it adds them twice.
type stepMeaning struct {
	base          action
	mask          uint32
	bits, context uint8
}

// A stepReader decodes the words of version 2.
type stepReader struct {
	table        stepTable
	meanings     []stepMeaning // by symbol
	firstSpelled uint32
	steps        *modelDecoder
	spelling     *modelDecoder
}

func newStepReader(g *grouping, models *[modelCount]*modelDecoder) *stepReader {
	s := &stepReader{steps: models[wordModel], spelling: models[spellingModel], firstSpelled: uint32(len(g.places) - 1)}
	for symbol := range 2 * g.stepCount() {
		m := g.meaning(symbol / 2)
		m.base, m.mask = m.base+action(symbol%2), 1<<m.bits-1
		s.meanings = append(s.meanings, m)
	}
	for context := range uint32(classCount) {
		s.steps.eachPrefix(context, stepTableBits, func(symbol uint32, length uint, first, end int) {
			m := s.meanings[symbol]
			for prefix := first; prefix < end && symbol/2 != endStep && m.base>>32 != longMatch; prefix++ {
				s.table[context<<stepTableBits+uint32(prefix)] = stepEntry(symbol<<symbolShift | uint32(m.context)<<stepTableBits | (uint32(length) + uint32(m.bits)))
			}
		})
	}
	return s
}

func (g *grouping) meaning(step int) stepMeaning {
	switch {
	case step >= firstGroupStep:
		in := g.groups[step-firstGroupStep]
		return stepMeaning{base: 2 * action(in.first), bits: in.bits, context: in.context}
	case step >= firstMatchStep:
		length, size := (step-firstMatchStep)/distanceSizes+1, (step-firstMatchStep)%distanceSizes
		return stepMeaning{base: action(length)<<32 | 2<<size, bits: uint8(size), context: uint8(contextAfterMatch(uint32(length)))}
	}
	return stepMeaning{base: nextSpelled << 32, context: plainContext}
}

// read decodes a block of steps, and then takes them. Decoding then has no branch that is hard to predict.
func (s *stepReader) read(r *bitReader, w *decodedWords, limit int) bool {
	context, spelledCount := uint32(plainContext), uint32(0)
	for ended, ok := false, true; !ended; {
		n := 0
		for n < len(w.actions) && !ended {
			if n, context = s.decodeCommon(r, &w.actions, n, context, w.wanted); n == len(w.actions) {
				break
			}
			symbol := s.steps.read(r, context)
			m := s.meanings[symbol]
			w.actions[n], context = m.base+2*action(r.read(uint(m.bits))), uint32(m.context)
			if m.base>>32 == longMatch {
				further := r.readNumber()
				w.actions[n] += action(further) << 32
				ok = ok && further <= maxMatch-longMatch
			}
			if ended, w.finalSpace = symbol/2 == endStep, symbol%2 == 1; !ended {
				n++
			}
		}
		if ok {
			w.symbols, spelledCount, ok = take(w.actions[:n], w.symbols, s.firstSpelled, spelledCount)
		}
		if !ok || r.left() < 0 || len(w.symbols) > limit {
			return false
		}
	}
	for range spelledCount {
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

// take appends the symbols that some actions stand for. It fails if a match starts before the first.
func take(actions []action, symbols []uint32, firstSpelled, spelledCount uint32) (_ []uint32, _ uint32, ok bool) {
	n := len(symbols)
	out := slices.Grow(symbols, len(actions)*longMatch)
	out = out[:cap(out)]
	for i, a := range actions {
		length, symbol := int(a>>32), uint32(a)
		switch {
		case length == 0:
			out[n] = symbol
			n++
		case length == nextSpelled:
			out[n] = 2*(firstSpelled+spelledCount) + symbol
			spelledCount++
			n++
		case int(symbol/2) > n:
			return symbols, 0, false
		default:
			if length > longMatch {
				out = slices.Grow(out[:n], length+(len(actions)-i)*longMatch)
				out = out[:cap(out)]
			}
			// The first symbol gets its flag before it can be copied again. Copying more than a short match has saves a branch.
			to, from := out[n:], out[n-int(symbol/2):]
			to[0] = from[0]&^1 | symbol%2
			to[1] = from[1]
			to[2] = from[2]
			for j := longMatch - 1; j < length; j++ {
				to[j] = from[j]
			}
			n += length
		}
	}
	return out[:n], spelledCount, true
}
