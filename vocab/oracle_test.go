//go:build oracle

package vocab_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/internal/lang"
	"github.com/corpuspack/corpuspack/internal/testing/oracle"
	"github.com/corpuspack/corpuspack/vocab"
)

func TestOracleIDs(t *testing.T) {
	var ids map[string]uint64
	oracle.Ask(t, &ids, "facts.py", "ids")
	if len(ids) < 457 {
		t.Fatalf("spaCy gave only %d ids", len(ids))
	}
	for text, want := range ids {
		if got := vocab.ID(text); got != want {
			t.Errorf("ID(%q) = %d, want %d", text, got, want)
		}
	}
}

func TestOracleLower(t *testing.T) {
	var want map[string]string
	oracle.Ask(t, &want, "word_vectors.py", "lower")
	differing := 0
	for word, lower := range want {
		if got := vocab.Lower(word); got != lower {
			if differing++; differing < 10 {
				t.Errorf("%+q gives %+q, want %+q", word, got, lower)
			}
		}
	}
	t.Logf("%d words, %d differ", len(want), differing)
}

func TestOracleEveryLexicon(t *testing.T) {
	var languages map[string]struct {
		StopWords []string
		Words     map[string]string
	}
	oracle.Ask(t, &languages, "languages.py", "lexicons", oracle.Data(t, "languages"))
	if !slices.Equal(slices.Sorted(maps.Keys(languages)), lang.Codes()) {
		t.Errorf("spaCy has %d languages, and %v are built in", len(languages), lang.Codes())
	}
	words, numbers := 0, 0
	for code, want := range languages {
		stopWords := slices.Sorted(slices.Values(must(lang.WordLists(code)).Words("stop_word")))
		// Gaelic's list has an empty word, which no token can be.
		if !slices.Equal(stopWords, slices.DeleteFunc(want.StopWords, func(word string) bool { return word == "" })) {
			t.Errorf("%s has other stop words than spaCy's", code)
		}
		lexicon, failures := must(vocab.NewLexicon(code)), 0
		for text, attributes := range want.Words {
			w := must(lexicon.Add(text))
			fields := []string{fmt.Sprint(w.ID()), w.Lower(), w.Norm(), w.Shape(), w.Prefix(), w.Suffix(), fmt.Sprint(w.Length())}
			for flag, name := range lexicon.Flags() {
				if w.Is(flag) {
					fields = append(fields, name)
				}
			}
			if got := strings.Join(fields, " "); got != attributes {
				if failures++; failures <= 3 {
					t.Errorf("%s: %q has %q, want %q", code, text, got, attributes)
				}
			}
			if words++; w.Is(vocab.LikeNum) {
				numbers++
			}
		}
	}
	t.Logf("%d words in %d languages, of which %d are like numbers", words, len(languages), numbers)
}
