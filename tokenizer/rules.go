package tokenizer

import (
	"fmt"
	"maps"
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/match"
	"github.com/corpuspack/corpuspack/internal/rulefile"
	"github.com/corpuspack/corpuspack/vocab"
)

// Rules are a language's compiled rules. They come from [Load], are never changed,
// and may be shared between goroutines.
type Rules struct {
	source                *rulefile.Rules
	known                 []rulefile.Token // the words of a lexicon, with the norms that were set
	language, fingerprint string
	patterns              patterns
	specials              specialCases
	trie                  patternTrie

	// words holds every word of a special case, a pattern of the second pass or the lexicon.
	words       *vocab.StringStore
	wordTokens  []token // by index in words, as far as any has flags or a norm
	normedWords []normedWord
}

type patterns struct {
	prefix, suffix, infix, token, url *match.Pattern
	// cutsCharacters means that the infix pattern is [betweenCharacters].
	cutsCharacters bool
}

// A normedWord is a token to which a special case or the lexicon gives a norm, as two indexes in Rules.words.
type normedWord struct{ word, norm uint32 }

// Fingerprint identifies the rules by content. Comments and layout do not count, nor does a lexicon.
func (r *Rules) Fingerprint() string { return r.fingerprint }

// Language returns the code of the language that the rules are for, extend or were saved with, or "" if nothing says.
func (r *Rules) Language() string { return r.language }

// MaxTokenSpan returns how many whitespace-separated words one token can span. It is 1 unless a special case
// has a token such as "EE. UU.". A count of such words, divided by it, is a lower bound on a text's tokens.
func (r *Rules) MaxTokenSpan() int { return max(r.specials.widest, 1) }

// MarshalSpaCy returns the rules as the file that a spaCy model calls tokenizer. Both [Load] and
// spaCy's Tokenizer.from_bytes read it. It has no place for a lexicon.
func (r *Rules) MarshalSpaCy() []byte { return r.source.MarshalSpaCy() }

// WithSpecialCases returns rules that also cut each of these texts into its tokens, which
// must spell it. Their Space is not used. A case replaces any other of the same text.
func (r *Rules) WithSpecialCases(cases map[string][]document.Token) (*Rules, error) {
	source := *r.source
	source.SpecialCases = map[string][]rulefile.Token{}
	maps.Copy(source.SpecialCases, r.source.SpecialCases)
	for _, text := range slices.Sorted(maps.Keys(cases)) {
		var tokens []rulefile.Token
		for _, t := range cases[text] {
			tokens = append(tokens, rulefile.Token{Text: t.Text, Norm: t.Norm})
		}
		if err := rulefile.CheckCase(text, tokens); err != nil {
			return nil, fmt.Errorf("the special case %.60q: %w", text, err)
		}
		source.SpecialCases[text] = tokens
	}
	extended := &Rules{source: &source, language: r.language, patterns: r.patterns, known: r.known}
	return extended.compileWords()
}

// WithLexicon returns rules under which a tokenizer never forgets the lexicon's words, and gives
// a token the norm that was set for its word, unless a special case gives another.
// Later changes to the lexicon do not reach them.
func (r *Rules) WithLexicon(lexicon *vocab.Lexicon) (*Rules, error) {
	extended := &Rules{source: r.source, language: r.language, patterns: r.patterns}
	for word := range lexicon.All() {
		known := rulefile.Token{Text: word.Text()}
		if word.HasOwnNorm() {
			known.Norm = word.Norm()
		}
		extended.known = append(extended.known, known)
	}
	return extended.compileWords()
}

// tokenFor returns the token for a word of a store that begins with r.words.
func (r *Rules) tokenFor(word uint32) token {
	if int(word) < len(r.wordTokens) {
		return r.wordTokens[word]
	}
	return token(word)
}

// wordOf returns a token's index in such a store.
func (r *Rules) wordOf(t token) uint32 {
	if t&normed != 0 {
		return r.normedWords[t&indexBits].word
	}
	return uint32(t & indexBits)
}
