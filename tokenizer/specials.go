package tokenizer

type specialCases struct {
	tokens  map[string][]token
	longest int
	// widest is the most runs of other characters than whitespace that one of their tokens has.
	widest int
	// outlines has a bit for the outline of each, which spares most texts a look-up.
	outlines [1 << 16 / 64]uint64
}

func outline(text string) uint16 {
	first := uint32(text[0])
	middle := uint32(text[len(text)/2])
	last := uint32(text[len(text)-1])
	return uint16((first<<24 | middle<<16 | last<<8 | uint32(len(text))&0xFF) * 0x9E3779B1 >> 16)
}

func (s *specialCases) add(text string, tokens []token) {
	s.tokens[text] = tokens
	s.longest = max(s.longest, len(text))
	s.outlines[outline(text)/64] |= 1 << (outline(text) % 64)
}

// find returns the tokens of a special case, or nil. It never hashes a long
// text, which would make stripping many affixes quadratic.
func (s *specialCases) find(text string) []token {
	if len(text) > s.longest || text == "" || s.outlines[outline(text)/64]>>(outline(text)%64)&1 == 0 {
		return nil
	}
	return s.tokens[text]
}
