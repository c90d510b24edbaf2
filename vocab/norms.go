package vocab

import (
	"maps"
	"slices"
	"sync"

	"github.com/corpuspack/corpuspack/internal/lang"
)

// AddNorms adds the norms that spaCy knows without being told: those of the strings in the store, and those
// of the built-in languages' special cases. The DocBins of its early versions use them without listing them.
func (s *StringStore) AddNorms() {
	for i := range uint32(s.lexemes.Len()) {
		text := s.lexemes.Text(i)
		s.Add(baseNorms[text])
		s.Add(Lower(text))
	}
	for _, norm := range specialCaseNorms() {
		s.Add(norm)
	}
}

var specialCaseNorms = sync.OnceValue(func() []string {
	norms := map[string]bool{}
	for _, code := range lang.Tokenized() {
		rules, _ := lang.Rules(code) // they are built in
		for _, tokens := range rules.SpecialCases {
			for _, token := range tokens {
				norms[token.Norm] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(norms))
})
