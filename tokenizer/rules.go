package tokenizer

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/corpuspack/corpuspack/internal/match"
	"github.com/corpuspack/corpuspack/tokenizer/internal/rulefile"
	"github.com/corpuspack/corpuspack/vocab"
)

//go:embed lang
var languages embed.FS

// Rules are a language's compiled rules. They may be shared between goroutines.
type Rules struct {
	fingerprint string
	patterns    patterns
	specials    specialCases
	trie        patternTrie

	// words holds every word that a special case or a pattern of the second pass uses.
	words       *vocab.StringStore
	wordFlags   []token // by index in words
	normedWords []normedWord
}

type patterns struct{ prefix, suffix, infix, token, url *match.Pattern }

// A normedWord is a token to which a special case gives a norm, as two indexes in Rules.words.
type normedWord struct{ word, norm uint32 }

type specialCases struct {
	tokens  map[string][]token
	longest int
}

// find returns the tokens of a special case, or nil. It never hashes a long
// text, which would make stripping many affixes quadratic.
func (s *specialCases) find(text string) []token {
	if len(text) > s.longest {
		return nil
	}
	return s.tokens[text]
}

var english = sync.OnceValues(func() (*Rules, error) {
	folder, err := fs.Sub(languages, "lang/en")
	if err != nil {
		return nil, err
	}
	source, err := rulefile.Read(folder)
	if err != nil {
		return nil, err
	}
	return compile(source)
})

// Load returns the rules of a built-in language, compiled once in a process.
// The one language is "en", which equals spacy.blank("en").
func Load(language string) (*Rules, error) {
	if language != "en" {
		return nil, fmt.Errorf("there are no tokenizer rules for %q; the built-in language is \"en\"", language)
	}
	return english()
}

// Fingerprint identifies the rules by content. Comments and layout do not count.
func (r *Rules) Fingerprint() string { return r.fingerprint }

func compile(source *rulefile.Rules) (*Rules, error) {
	r := &Rules{words: vocab.NewStringStore()}
	digest := sha256.New()
	for _, p := range []struct {
		name, source string
		compiled     **match.Pattern
	}{
		{"prefix", source.Prefix, &r.patterns.prefix},
		{"suffix", source.Suffix, &r.patterns.suffix},
		{"infix", source.Infix, &r.patterns.infix},
		{"token", source.Token, &r.patterns.token},
		{"url", source.URL, &r.patterns.url},
	} {
		if p.source == "" {
			continue
		}
		var err error
		if *p.compiled, err = match.Compile(p.source); err != nil {
			return nil, fmt.Errorf("the %s pattern: %w", p.name, err)
		}
		_, _ = fmt.Fprintf(digest, "%s %d %s\n", p.name, len(p.source), p.source)
	}
	keys := slices.Sorted(maps.Keys(source.SpecialCases))
	for _, key := range keys {
		_, _ = fmt.Fprintf(digest, "%+q\n", source.SpecialCases[key])
	}
	r.fingerprint = fmt.Sprintf("%x", digest.Sum(nil)[:16])

	r.compileSecondPass(keys)
	r.specials.tokens = make(map[string][]token, len(keys))
	for _, key := range keys {
		r.addSpecialCase(key, source.SpecialCases[key])
	}
	return r, nil
}

// compileSecondPass finds out how the special cases are cut when they are not recognized.
func (r *Rules) compileSecondPass(keys []string) {
	plain := newSplitter(&r.patterns, &specialCases{})
	var sequences [][]uint32
	for _, key := range keys {
		if !strings.Contains(key, " ") && plain.prefixLength(key) == 0 && plain.suffixLength(key) == 0 && len(plain.findInfixes(key)) == 0 {
			continue
		}
		var words []uint32
		for start := 0; start < len(key); {
			end, next := nextChunk(key, start)
			plain.split(key[start:end], func(text string, _ []token) { words = append(words, r.words.Add(text)) })
			start = next
		}
		sequences = append(sequences, words)
	}

	count := r.words.Lexemes().Len()
	r.wordFlags = make([]token, count)
	r.trie = patternTrie{children: map[uint64]uint32{}, complete: []bool{false}, single: make([]bool, count)}
	for _, words := range sequences {
		r.trie.add(words)
		r.wordFlags[words[0]] |= opensPattern
		for _, word := range words[1:] {
			r.wordFlags[word] |= continuesPattern
		}
	}
}

func (r *Rules) addSpecialCase(key string, parts []rulefile.Token) {
	tokens := make([]token, len(parts))
	for i, part := range parts {
		word := r.words.Add(part.Text)
		tokens[i] = r.tokenFor(word)
		if part.Norm != "" {
			tokens[i] = tokens[i]&^indexBits | normed | token(len(r.normedWords))
			r.normedWords = append(r.normedWords, normedWord{word, r.words.Add(part.Norm)})
		}
	}
	r.specials.tokens[key] = tokens
	r.specials.longest = max(r.specials.longest, len(key))
}

// tokenFor returns the token for a word of a lexicon that begins with r.words.
func (r *Rules) tokenFor(word uint32) token {
	if int(word) < len(r.wordFlags) {
		return token(word) | r.wordFlags[word]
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
