package vocab_test

import (
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/internal/lang"
	"github.com/corpuspack/corpuspack/vocab"
)

// The answers here are spaCy's.
func TestFlagsThatDependOnTheLanguage(t *testing.T) {
	for _, c := range []struct {
		code    string
		flag    vocab.Flag
		yes, no string
	}{
		{"de", vocab.IsStop, "Und", "the"},
		{"fr", vocab.IsStop, "Qu’", "und"},
		{"ja", vocab.IsStop, "これ", "猫"},
		{"de", vocab.LikeNum, "-1.000,5 1/2", "zwei 1/2/3"},
		{"fr", vocab.LikeNum, "Vingt deuxième", "21st"},
		{"ca", vocab.LikeNum, "zero", "Zero"},
		{"nl", vocab.LikeNum, "Twee 1,5", "-1"},
		{"el", vocab.LikeNum, "2^8 Μηδέν", "2^"},
		{"fa", vocab.LikeNum, "۱/۲/۳ دومین", "+۱"},
		{"grc", vocab.LikeNum, "εἷς", "1"},
		{"id", vocab.LikeNum, "ke-2 ke-dua", "ke-Dua a-b-2"},
		{"ko", vocab.LikeNum, "사람", "나무"},
		{"la", vocab.LikeNum, "mmxxiv Novem nouem", "1.5 IC"},
		{"pt", vocab.LikeNum, "1º", "1o"},
		{"ru", vocab.LikeNum, "5% Ноль", "5%%"},
		{"tr", vocab.LikeNum, "5inci 5nci", "inci 5ci"},
		{"yo", vocab.LikeNum, "ENÍ dodo", "1/2"},
		{"zh", vocab.LikeNum, "三百二十一 1，000", "百百"},
		{"id", vocab.IsCurrency, "Rp €", "RM"},
		{"ms", vocab.IsCurrency, "Rp RM", "rm"},
		{"sl", vocab.IsCurrency, "evro", "Evro"},
		{"zh", vocab.LikeURL, "a.example", "a.Example"},
	} {
		lexicon := must(vocab.NewLexicon(c.code))
		for words, want := range map[string]bool{c.yes: true, c.no: false} {
			for word := range strings.FieldsSeq(words) {
				if must(lexicon.Add(word)).Is(c.flag) != want {
					t.Errorf("%s: flag %d of %q is not %t", c.code, c.flag, word, want)
				}
			}
		}
	}
}

func TestNormsThatDependOnTheLanguage(t *testing.T) {
	for _, c := range [][3]string{
		{"hi", "लड़कियों", "लड़क"}, {"hi", "ABC", "ABC"}, {"hi", "।", "."},
		{"ne", "गरेको", "गरे"}, {"ne", "ने", "ने"},
		{"ht", "M", "Mwen"}, {"ht", "ABC", "abc"}, {"fr", "M", "m"},
	} {
		if got := must(must(vocab.NewLexicon(c[0])).Add(c[1])).Norm(); got != c[2] {
			t.Errorf("%s: the norm of %s is %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

// A long word also shows that the patterns take no more than linear time.
func TestEveryLanguageHasALexiconThatCanBeSaved(t *testing.T) {
	for _, code := range lang.Codes() {
		lexicon := must(vocab.NewLexicon(code))
		for _, text := range []string{"q", strings.Repeat("1", 20_000) + "x", "x" + strings.Repeat(" ", 20_000) + "x"} {
			if word := must(lexicon.Add(text)); word.Is(vocab.LikeNum) || !strings.HasPrefix(text, word.Norm()) {
				t.Errorf("%s: %.5q is like a number, or has the norm %.5q", code, text, word.Norm())
			}
		}
		if got := must(vocab.ReadLexicon(must(lexicon.MarshalBinary()))).Language(); got != code {
			t.Errorf("%s comes back as %s", code, got)
		}
	}
	for _, code := range []string{"", ".", "ger", "compounds", "./de"} {
		if _, err := vocab.NewLexicon(code); err == nil || !strings.Contains(err.Error(), "or xx for no stop words") {
			t.Errorf("%q gives %v", code, err)
		}
	}
}
