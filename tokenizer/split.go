package tokenizer

import (
	"slices"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/internal/match"
)

// A splitter is the first pass for one chunk, uncached. Any matcher may be nil.
type splitter struct {
	prefix, suffix, infix, token, url *match.Matcher
	specials                          *specialCases
	budget                            *match.Budget
	explaining                        bool
	// keepsWords means that no affix can be found in letters alone.
	keepsWords     bool
	cutsCharacters bool

	suffixLengths []int32
	infixes       []match.Span
}

// The steps that the patterns may take on one chunk. For a short one, that is under a second.
const stepsPerChunk, stepsPerByte = 100_000_000, 500

func newSplitter(p *patterns, specials *specialCases) *splitter {
	budget := &match.Budget{}
	matcher := func(p *match.Pattern) *match.Matcher {
		if p == nil {
			return nil
		}
		return p.NewMatcher(budget)
	}
	spares := func(p *match.Pattern) bool { return p == nil || p.SparesLetters() }
	return &splitter{
		keepsWords: spares(p.prefix) && spares(p.suffix) && spares(p.infix),
		prefix:     matcher(p.prefix), suffix: matcher(p.suffix), infix: matcher(p.infix),
		token: matcher(p.token), url: matcher(p.url), specials: specials, budget: budget,
		cutsCharacters: p.cutsCharacters,
	}
}

// split calls emit for each part of a chunk, in order. A part is one token,
// unless it is a special case, whose tokens come with it. If the budget runs out, the parts are wrong.
func (s *splitter) split(chunk string, emit func(text string, special []token, why cause)) {
	s.suffixLengths = s.suffixLengths[:0]
	start, end := 0, len(chunk)
	var special []token
	isWord := false
	for lettersEnd := -1; start < end; {
		rest := chunk[start:end]
		if lettersEnd < start {
			lettersEnd = start + match.LeadingLetters(rest)
		}
		isWord = s.keepsWords && lettersEnd >= end
		special = s.specials.find(rest)
		if special != nil || isWord || matches(s.token, rest) {
			break
		}
		// Both ends go in one round, unless taking one alone leaves a special case.
		prefix, suffix := s.prefixLength(rest), 0
		if prefix == 0 || s.specials.find(rest[prefix:]) == nil {
			suffix = s.suffixLength(rest[prefix:])
			if prefix > 0 && suffix > 0 && s.specials.find(rest[:len(rest)-suffix]) != nil {
				prefix = 0
			}
		}
		if prefix == 0 && suffix == 0 {
			break
		}
		if prefix > 0 {
			emit(rest[:prefix], nil, byPrefix)
		}
		if suffix > 0 {
			s.suffixLengths = append(s.suffixLengths, int32(suffix))
		}
		start, end = start+prefix, end-suffix
	}

	if special != nil {
		emit(chunk[start:end], special, bySpecialCase)
	} else if isWord && !s.explaining {
		emit(chunk[start:end], nil, byNoRule)
	} else if start < end {
		s.splitAtInfixes(chunk[start:end], emit)
	}
	for _, length := range slices.Backward(s.suffixLengths) {
		emit(chunk[end:end+int(length)], nil, bySuffix)
		end += int(length)
	}
}

func (s *splitter) splitAtInfixes(text string, emit func(string, []token, cause)) {
	infixes, start := s.findInfixes(text), 0
	// The URL pattern is the slowest, and changes the tokens only if there is a cut to prevent.
	switch {
	case len(infixes) == 0 && !s.explaining:
	case matches(s.token, text):
		emit(text, nil, byTokenMatch)
		return
	case matches(s.url, text):
		emit(text, nil, byURLMatch)
		return
	}
	for _, infix := range infixes {
		if infix.Start == 0 {
			continue
		}
		if start < infix.Start {
			emit(text[start:infix.Start], nil, byNoRule)
		}
		if infix.Start < infix.End {
			emit(text[infix.Start:infix.End], nil, byInfix)
		}
		start = infix.End
	}
	if start < len(text) {
		emit(text[start:], nil, byNoRule)
	}
}

// hasAffix reports whether a text has a prefix, a suffix or an infix.
func (s *splitter) hasAffix(text string) bool {
	return s.prefixLength(text) > 0 || s.suffixLength(text) > 0 || len(s.findInfixes(text)) > 0
}

func (s *splitter) findInfixes(text string) []match.Span {
	if s.cutsCharacters {
		s.infixes = appendCharacterBounds(s.infixes[:0], text)
	} else if s.infix != nil {
		s.infixes = s.infix.AppendAll(s.infixes[:0], text)
	}
	return s.infixes
}

// appendCharacterBounds appends the matches of [betweenCharacters].
func appendCharacterBounds(bounds []match.Span, text string) []match.Span {
	afterCharacter := false
	for at, r := range text {
		isCharacter := !match.IsSpace(r)
		if afterCharacter && isCharacter {
			bounds = append(bounds, match.Span{Start: at, End: at})
		}
		afterCharacter = isCharacter
	}
	return bounds
}

func matches(m *match.Matcher, text string) bool { return m != nil && m.Match(text) }

func search(m *match.Matcher, text string) (hit match.Span) {
	if m != nil {
		hit, _ = m.Search(text)
	}
	return hit
}

// prefixLength returns the bytes to take off the start. spaCy takes as many
// characters as the pattern matched, wherever in the text it matched them.
func (s *splitter) prefixLength(text string) int {
	hit := search(s.prefix, text)
	if hit.Start == 0 {
		return hit.End
	}
	length := 0
	for range text[hit.Start:hit.End] {
		_, width := utf8.DecodeRuneInString(text[length:])
		length += width
	}
	return length
}

// suffixLength is prefixLength for the other end.
func (s *splitter) suffixLength(text string) int {
	hit := search(s.suffix, text)
	if hit.End == len(text) {
		return hit.End - hit.Start
	}
	length := 0
	for range text[hit.Start:hit.End] {
		_, width := utf8.DecodeLastRuneInString(text[:len(text)-length])
		length += width
	}
	return length
}
