package matcher

import "slices"

// facts are the conditions that a token meets, in a form that is quick to test.
type facts struct {
	bits   uint64
	others []uint32 // those that have no bit, in order
}

// assignBits gives bits to the flags and the common words, and then to other conditions that many tokens may meet, as far as they last.
func assignBits(conditions []condition) []uint64 {
	bits, next := make([]uint64, len(conditions)+1), uint64(1)
	for _, isFirst := range []bool{true, false} {
		for i, c := range conditions {
			if !c.isRareWord() && (c.field.kind == flagField || c.isCommon) == isFirst {
				bits[i+1], next = next, next<<1
			}
		}
	}
	return bits
}

// A compiledTest is a test of facts.
type compiledTest struct {
	met, unmet uint64
	others     []term
	negated    bool
}

func compileTest(t test, bits []uint64) compiledTest {
	c := compiledTest{negated: t.negated}
	for _, needed := range t.terms {
		switch bit := bits[needed.condition()]; {
		case bit == 0:
			c.others = append(c.others, needed)
		case needed > 0:
			c.met |= bit
		default:
			c.unmet |= bit
		}
	}
	return c
}

func (t *compiledTest) passes(token *facts) bool {
	if t.met&^token.bits|t.unmet&token.bits != 0 {
		return t.negated
	}
	for _, needed := range t.others {
		if slices.Contains(token.others, needed.condition()) != (needed > 0) {
			return t.negated
		}
	}
	return !t.negated
}
