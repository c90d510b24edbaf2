//go:build oracle

package vocab_test

import (
	"testing"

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
