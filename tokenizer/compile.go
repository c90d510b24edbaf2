package tokenizer

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/internal/match"
	"github.com/corpuspack/corpuspack/internal/rulefile"
	"github.com/corpuspack/corpuspack/vocab"
)

// A namedPattern is one of the rules' five patterns, with the name that messages use for it.
type namedPattern struct {
	name, source string
	compiled     **match.Pattern
}

func (r *Rules) namedPatterns() []namedPattern {
	s, p := r.source, &r.patterns
	all := []namedPattern{{"prefix", s.Prefix, &p.prefix}, {"suffix", s.Suffix, &p.suffix}, {"infix", s.Infix, &p.infix}, {"token", s.Token, &p.token}, {"url", s.URL, &p.url}}
	return slices.DeleteFunc(all, func(p namedPattern) bool { return p.source == "" })
}

// betweenCharacters is the infix pattern of Chinese. It matches so often that it pays to find its matches without an automaton.
const betweenCharacters = `(?:(?<=\S)(?=\S))`

func compile(source *rulefile.Rules, language string) (r *Rules, err error) {
	r = &Rules{source: source, language: language}
	r.patterns.cutsCharacters = source.Infix == betweenCharacters
	for _, p := range r.namedPatterns() {
		if *p.compiled, err = match.Compile(p.source); err != nil {
			return nil, fmt.Errorf("the %s pattern: %w", p.name, err)
		}
	}
	return r.compileWords()
}

// compileWords does all that depends on the special cases and the lexicon, and returns r unless that fails.
func (r *Rules) compileWords() (*Rules, error) {
	cases := r.source.SpecialCases
	keys := slices.Sorted(maps.Keys(cases))
	r.fingerprint = r.digest(keys)
	r.words = vocab.NewStringStore()
	if err := r.compileSecondPass(keys); err != nil {
		return nil, err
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
	return r, nil
}

// digest is stored in manifests, so how it is worked out must not change.
func (r *Rules) digest(sortedCases []string) string {
	hash := sha256.New()
	for _, p := range r.namedPatterns() {
		_, _ = fmt.Fprintf(hash, "%s %d %s\n", p.name, len(p.source), p.source)
	}
	for _, key := range sortedCases {
		_, _ = fmt.Fprintf(hash, "%+q\n", r.source.SpecialCases[key])
	}
	if r.source.RejoinAll {
		_, _ = fmt.Fprintln(hash, "rejoin all")
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}

// compileSecondPass finds out how the special cases are cut when they are not recognized.
func (r *Rules) compileSecondPass(keys []string) error {
	plain, chunks, noCache := newSplitter(&r.patterns, &specialCases{}), new(chunker), newChunkCache(1)
	var sequences [][]uint32
	// The special cases share one budget, so that many slow ones cannot add up to a hang.
	plain.budget.Steps = stepsPerChunk
	for _, key := range keys {
		plain.budget.Steps += stepsPerByte * int64(len(key))
		mayBeCut := r.source.RejoinAll || strings.Contains(key, " ") || plain.hasAffix(key)
		var words []uint32
		for chunks.reset(key); mayBeCut && !chunks.done(); {
			for _, c := range chunks.appendNext(nil, noCache) {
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
		r.specials.widest = max(r.specials.widest, len(strings.FieldsFunc(part.Text, match.IsSpace)))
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
