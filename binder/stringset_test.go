package binder

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/vocab"
)

func TestAStringSetIsSortedAndDistinct(t *testing.T) {
	random, parts := rand.New(rand.NewPCG(1, 2)), []string{"\x00", "a", "b", "é", "\xff", strings.Repeat("long", 9)}
	for round := range 14 {
		lexemes, want := vocab.NewLexemes(0), []string{}
		for range 1 << round {
			text := ""
			for range 1 + random.IntN(8) {
				text += parts[random.IntN(len(parts))]
			}
			want = append(want, lexemes.Text(lexemes.Append(vocab.NewLexeme(text))))
		}
		slices.Sort(want)
		if got := slices.Collect(newStringSet(lexemes).all()); !slices.Equal(got, slices.Compact(want)) {
			t.Fatalf("%d strings give %.200q", len(want), got)
		}
	}
}
