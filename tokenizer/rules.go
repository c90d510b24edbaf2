package tokenizer

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/match"
	"github.com/corpuspack/corpuspack/internal/rulefile"
	"github.com/corpuspack/corpuspack/vocab"
)

// Rules are a language's compiled rules. They may be shared between goroutines.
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

type patterns struct{ prefix, suffix, infix, token, url *match.Pattern }

// A normedWord is a token to which a special case or the lexicon gives a norm, as two indexes in Rules.words.
type normedWord struct{ word, norm uint32 }

type specialCases struct {
	tokens  map[string][]token
	longest int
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

// Fingerprint identifies the rules by content. Comments and layout do not count, nor does a lexicon.
func (r *Rules) Fingerprint() string { return r.fingerprint }

// Language returns the code of the language that the rules are for, extend or were saved with, or "" if nothing says.
func (r *Rules) Language() string { return r.language }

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
	return extended, extended.compileWords()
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
	return extended, extended.compileWords()
}

// A namedPattern is one of the five, with the name that messages have for it.
type namedPattern struct {
	name, source string
	compiled     **match.Pattern
}

func (r *Rules) namedPatterns() []namedPattern {
	s, p := r.source, &r.patterns
	all := []namedPattern{{"prefix", s.Prefix, &p.prefix}, {"suffix", s.Suffix, &p.suffix}, {"infix", s.Infix, &p.infix}, {"token", s.Token, &p.token}, {"url", s.URL, &p.url}}
	return slices.DeleteFunc(all, func(p namedPattern) bool { return p.source == "" })
}

func compile(source *rulefile.Rules, language string) (r *Rules, err error) {
	r = &Rules{source: source, language: language}
	for _, p := range r.namedPatterns() {
		if *p.compiled, err = match.Compile(p.source); err != nil {
			return nil, fmt.Errorf("the %s pattern: %w", p.name, err)
		}
	}
	return r, r.compileWords()
}

// compileWords does all that depends on the special cases and the lexicon.
func (r *Rules) compileWords() error {
	cases, digest := r.source.SpecialCases, sha256.New()
	for _, p := range r.namedPatterns() {
		_, _ = fmt.Fprintf(digest, "%s %d %s\n", p.name, len(p.source), p.source)
	}
	keys := slices.Sorted(maps.Keys(cases))
	for _, key := range keys {
		_, _ = fmt.Fprintf(digest, "%+q\n", cases[key])
	}
	if r.source.RejoinAll {
		_, _ = fmt.Fprintln(digest, "rejoin all")
	}
	r.fingerprint = fmt.Sprintf("%x", digest.Sum(nil)[:16])
	r.words = vocab.NewStringStore()

	if err := r.compileSecondPass(keys); err != nil {
		return err
	}
	for _, known := range r.known {
		if word := r.words.Add(known.Text); known.Norm != "" {
			for len(r.wordTokens) <= int(word) {
				r.wordTokens = append(r.wordTokens, token(len(r.wordTokens)))
			}
			r.wordTokens[word] = r.withNorm(word, known.Norm)
		}
	}
	r.specials.tokens = make(map[string][]token, len(keys))
	for _, key := range keys {
		r.addSpecialCase(key, cases[key])
	}
	return nil
}

// compileSecondPass finds out how the special cases are cut when they are not recognized.
func (r *Rules) compileSecondPass(keys []string) error {
	plain, chunks := newSplitter(&r.patterns, &specialCases{}), new(chunker)
	var sequences [][]uint32
	// They share one budget, so that many cannot add up to a hang.
	plain.budget.Steps = stepsPerChunk
	for _, key := range keys {
		plain.budget.Steps += stepsPerByte * int64(len(key))
		mayBeCut := r.source.RejoinAll || strings.Contains(key, " ") ||
			plain.prefixLength(key) > 0 || plain.suffixLength(key) > 0 || len(plain.findInfixes(key)) > 0
		var words []uint32
		for chunks.reset(key); mayBeCut && !chunks.done(); {
			for _, c := range chunks.next() {
				plain.split(key[c.start:c.end], func(text string, _ []token, _ cause) { words = append(words, r.words.Add(text)) })
			}
		}
		if plain.budget.Spent() {
			return fmt.Errorf("the patterns take too many steps on the special case %.60q; simplify them", key)
		} else if mayBeCut {
			sequences = append(sequences, words)
		}
	}

	count := r.words.Lexemes().Len()
	for word := range count {
		r.wordTokens = append(r.wordTokens, token(word))
	}
	r.trie = patternTrie{children: map[uint64]uint32{}, complete: []bool{false}, single: make([]bool, count)}
	for _, words := range sequences {
		r.trie.add(words)
		r.wordTokens[words[0]] |= opensPattern
		for _, word := range words[1:] {
			r.wordTokens[word] |= continuesPattern
		}
	}
	return nil
}

func (r *Rules) addSpecialCase(key string, parts []rulefile.Token) {
	tokens := make([]token, len(parts))
	for i, part := range parts {
		word := r.words.Add(part.Text)
		tokens[i] = r.tokenFor(word)
		if part.Norm != "" {
			tokens[i] = r.withNorm(word, part.Norm)
		}
	}
	r.specials.add(key, tokens)
}

func (r *Rules) withNorm(word uint32, norm string) token {
	r.normedWords = append(r.normedWords, normedWord{word, r.words.Add(norm)})
	return r.tokenFor(word)&^indexBits | normed | token(len(r.normedWords)-1)
}

// tokenFor returns the token for a word of a lexicon that begins with r.words.
func (r *Rules) tokenFor(word uint32) token {
	if int(word) < len(r.wordTokens) {
		return r.wordTokens[word]
	}
	return token(word)
}

// wordOf returns a token's index in the lexicon.
func (r *Rules) wordOf(t token) uint32 {
	if t&normed != 0 {
		return r.normedWords[t&indexBits].word
	}
	return uint32(t & indexBits)
}
