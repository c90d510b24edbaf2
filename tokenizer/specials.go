package tokenizer

// specialCases maps the text of each special case to its tokens.
type specialCases struct {
	tokens  map[string][]token
	longest int // the bytes of the longest text
	// widest is the most whitespace-separated words that one of the tokens spans.
	widest int
	// filter has a bit for the [quickHash] of each text, which spares most other texts a look-up.
	filter [1 << 16 / 64]uint64
}

// quickHash hashes only a text's length and three of its bytes.
func quickHash(text string) uint16 {
	first := uint32(text[0])
	middle := uint32(text[len(text)/2])
	last := uint32(text[len(text)-1])
	return uint16((first<<24 | middle<<16 | last<<8 | uint32(len(text))&0xFF) * 0x9E3779B1 >> 16)
}

func (s *specialCases) add(text string, tokens []token) {
	s.tokens[text] = tokens
	s.longest = max(s.longest, len(text))
	s.filter[quickHash(text)/64] |= 1 << (quickHash(text) % 64)
}

// find returns the tokens of a special case, or nil. It never hashes a long
// text, which would make stripping many affixes quadratic.
func (s *specialCases) find(text string) []token {
	if len(text) > s.longest || text == "" || s.filter[quickHash(text)/64]>>(quickHash(text)%64)&1 == 0 {
		return nil
	}
	return s.tokens[text]
}
