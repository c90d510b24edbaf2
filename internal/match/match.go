// Package match runs Python regular expressions, as spaCy's rules are written,
// on deterministic automata.
//
// Go's regexp cannot stand in: it has no look-around, and it differs from Python
// on $, on \w, \d and \s, on case folding and on empty matches.
//
// A pattern is parsed to a tree, its code points are grouped into the few
// classes that it can tell apart, and the tree becomes a nondeterministic
// program. A [Matcher] builds the states of the deterministic automaton as the
// text calls for them, so a scan costs one table look-up a character.
// Look-around is not folded into the states, which would multiply them: where a
// transition depends on it, the table holds a question to ask of the text.
//
// Back-references, conditionals, atomic groups, possessive repeats, \N{...} and
// the flags a and L are refused by name. Text must be valid UTF-8, and offsets
// count bytes.
package match

import "strings"

// A Pattern is a compiled expression. It may be shared between goroutines.
type Pattern struct {
	alphabet *alphabet
	forward  *program
	// backward is set if every match ends at the end of the text, where it is
	// far cheaper to look for it.
	backward *program
	// onlyAtStart is set if every match begins at the start of the text.
	onlyAtStart   bool
	sparesLetters bool
}

// Compile parses a pattern as Python's re.compile does. The error is a [*SyntaxError].
func Compile(source string) (*Pattern, error) {
	tree, sets, err := parse(source)
	if err != nil {
		return nil, err
	}
	return compile(tree, sets)
}

// CompileAnywhere returns a pattern for which [Matcher.Match] reports whether re.search finds any of some patterns. That takes one scan of the text.
func CompileAnywhere(sources ...string) (*Pattern, error) {
	p := &parser{chars: map[charKey]*node{}}
	var atStart, elsewhere []*node
	for _, source := range sources {
		if tree := p.parse(source); p.err != nil {
			return nil, p.err
		} else if tree.beginsAtStart() {
			atStart = append(atStart, tree)
		} else {
			elsewhere = append(elsewhere, tree)
		}
	}
	if len(elsewhere) > 0 {
		anyText := &node{kind: repeatNode, subs: []*node{p.named("any", anyChar)}, max: unbounded, lazy: true}
		atStart = append(atStart, sequence(anyText, choice(elsewhere...)))
	}
	if len(atStart) == 0 {
		atStart = append(atStart, lookAround(aheadNode, true, sequence()))
	}
	return compile(choice(atStart...), p.sets)
}

func compile(tree *node, sets []charSet) (*Pattern, error) {
	p := &Pattern{alphabet: newAlphabet(sets), onlyAtStart: tree.beginsAtStart()}
	p.sparesLetters = !tree.mayMatchIn(letters(), map[*node]bool{})
	c := newCompiler()
	p.forward = c.program(tree, forward)
	if tree.finishesAtEnd() {
		p.backward = c.program(tree, backward)
	}
	if c.overflowed() || p.alphabet == nil {
		return nil, &SyntaxError{Cause: "the pattern is too large; lower its repeat counts or split it"}
	}
	return p, nil
}

// Check reports what [Compile] would of a pattern's syntax, at less cost.
func Check(source string) error {
	_, _, err := parse(source)
	return err
}

// A Budget is the steps that some matchers may still take. A step is about one
// character scanned. Once it is spent, their answers mean nothing.
type Budget struct{ Steps int64 }

// Spent reports whether the matchers have had to give up.
func (b *Budget) Spent() bool { return b.Steps < 0 }

// A Span is the bytes [Start, End) of a text.
type Span struct{ Start, End int }

// A Matcher runs one pattern and keeps a bounded cache of automaton states.
// It serves one goroutine at a time.
type Matcher struct {
	pattern                *Pattern
	first, exists, longest *dfa
}

// NewMatcher returns a matcher with an empty cache, which takes its steps from the budget.
func (p *Pattern) NewMatcher(budget *Budget) *Matcher {
	around := &shared{map[*program]*dfa{}, budget}
	m := &Matcher{
		pattern: p,
		first:   newDFA(p.forward, p.alphabet, firstListed, around),
		exists:  newDFA(p.forward, p.alphabet, anyMatch, around),
	}
	if p.backward != nil {
		m.longest = newDFA(p.backward, p.alphabet, longestMatch, around)
	}
	return m
}

// Match reports whether the pattern matches at the start of s, as re.match does.
func (m *Matcher) Match(s string) bool {
	return m.exists.scan(s, 0, false) >= 0
}

// Search returns the leftmost match, as re.search does.
func (m *Matcher) Search(s string) (Span, bool) {
	// Before a final newline $ holds in two places, and the backward scan knows one.
	if m.longest != nil && !strings.HasSuffix(s, "\n") {
		if s != "" && m.longest.isHopeless(s[len(s)-1]) {
			return Span{}, false
		}
		if start := m.longest.scan(s, len(s), false); start >= 0 {
			return Span{start, len(s)}, true
		}
		return Span{}, false
	}
	if m.pattern.onlyAtStart && s != "" && m.first.isHopeless(s[0]) {
		return Span{}, false
	}
	m.first.forgetFailures()
	return m.searchFrom(s, 0, false)
}

// AppendAll appends the matches that re.finditer yields.
func (m *Matcher) AppendAll(dst []Span, s string) []Span {
	m.first.forgetFailures()
	span, found := m.searchFrom(s, 0, false)
	for found {
		dst = append(dst, span)
		span, found = m.searchFrom(s, span.End, span.Start == span.End)
	}
	return dst
}

// searchFrom finds the leftmost match that starts at or after from. With
// mustAdvance, an empty match at from does not count.
func (m *Matcher) searchFrom(s string, from int, mustAdvance bool) (Span, bool) {
	for at := from; ; mustAdvance = false {
		if end := m.first.scanAgain(s, at, mustAdvance); end >= 0 {
			return Span{at, end}, true
		}
		if at == len(s) || m.pattern.onlyAtStart || m.first.budget.Spent() {
			return Span{}, false
		}
		_, width := m.pattern.alphabet.after(s, at)
		at = m.first.skipHopeless(s, at+width)
	}
}
