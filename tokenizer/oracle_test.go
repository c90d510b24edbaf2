//go:build oracle

package tokenizer

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/lang"
	"github.com/corpuspack/corpuspack/internal/testing/oracle"
)

// spaCysTokens are what one of its tokenizers makes of some texts.
type spaCysTokens struct {
	Texts  []string
	Tokens [][]string
	Norms  map[string]string // those that the words of its special cases have anyway
	// SentenceStarts are the Sentencizer's, in the first text.
	SentenceStarts []int
}

func (want spaCysTokens) check(t *testing.T, name string) *Rules {
	t.Helper()
	rules, err := Load(name)
	if err != nil {
		t.Fatal(err)
	}
	tokenizer, failures := New(rules), 0
	for i := 0; i < len(want.Texts) && failures < 3; i++ {
		got := []string{}
		for _, token := range mustTokenize(t, tokenizer, want.Texts[i]).Tokens() {
			if token.Norm == want.Norms[token.Text] {
				token.Norm = ""
			}
			got = append(got, token.Text+"|"+token.Norm+map[bool]string{false: "|", true: "| "}[token.Space])
		}
		if !slices.Equal(got, want.Tokens[i]) {
			t.Errorf("%s: %.200q gives %.300s, want %.300s", name, want.Texts[i], fmt.Sprintf("%q", got), fmt.Sprintf("%q", want.Tokens[i]))
			failures++
		}
	}
	return rules
}

func (want spaCysTokens) checkSentences(t *testing.T, rules *Rules) {
	t.Helper()
	doc := must(MarkSentences(must(New(rules).TokenizeBatch(document.NewBatch(document.Record{Text: want.Texts[0]}))))).Doc(0)
	starts := []int{}
	for i := range doc.Tokens() {
		if doc.Number(document.SentStart, i) == 1 {
			starts = append(starts, i)
		}
	}
	if !slices.Equal(starts, want.SentenceStarts) {
		t.Errorf("sentences start at %v, want %v", starts, want.SentenceStarts)
	}
}

// compareOnSplices runs parts of the texts together, and tokenizes them under both rules. It tries far more
// strings than spaCy has the time for, with spaCy's own patterns in its place.
func compareOnSplices(t *testing.T, ours, spaCys *Rules, texts []string) {
	t.Helper()
	const splices = 20_000
	random := rand.New(rand.NewPCG(1, 2))
	marks := []rune(`.,'’"-–—~/\:()[]<>=+*^%°#!?$&@|…` + "aAsSzé1٣²αΩяЯ\u0301")
	batch := document.NewBatch()
	for range splices {
		var splice []rune
		for range 1 + random.IntN(4) {
			if random.IntN(2) == 0 {
				splice = append(splice, marks[random.IntN(len(marks))])
			} else if text := []rune(texts[random.IntN(len(texts))]); len(text) > 0 {
				start := random.IntN(2) * random.IntN(len(text))
				splice = append(splice, text[start:min(len(text), start+1+random.IntN(16))]...)
			}
		}
		batch.Append(document.Record{Text: string(splice)})
	}
	got, want := must(New(ours).TokenizeBatch(batch)), must(New(spaCys).TokenizeBatch(batch))
	for i, failures := 0, 0; i < batch.Len() && failures < 3; i++ {
		if got, want := show(got.Doc(i)), show(want.Doc(i)); got != want {
			t.Errorf("the built-in rules give %s, and spaCy's %s", got, want)
			failures++
		}
	}
}

func TestOracleEveryLanguage(t *testing.T) {
	t.Parallel()
	var languages map[string]spaCysTokens
	folder, texts := t.TempDir(), 0
	oracle.Ask(t, &languages, "languages.py", "every", folder, oracle.Data(t, "languages"))
	for code, want := range languages {
		texts += len(want.Texts)
		t.Run(code, func(t *testing.T) {
			builtIn, saved := want.check(t, code), want.check(t, filepath.Join(folder, code))
			if saved.Language() != code || builtIn.Language() != code {
				t.Errorf("the rules are taken for %q and %q", builtIn.Language(), saved.Language())
			}
			if !reflect.DeepEqual(builtIn.source.SpecialCases, saved.source.SpecialCases) {
				t.Error("the special cases are not spaCy's")
			}
			want.checkSentences(t, builtIn)
			if code == lang.Neutral || builtIn.Fingerprint() != must(Load(lang.Neutral)).Fingerprint() {
				compareOnSplices(t, builtIn, saved, want.Texts[3:]) // the first few are long
			}
		})
	}
	if t.Logf("%d texts", texts); len(languages) != 76 || !slices.Equal(slices.Sorted(maps.Keys(languages)), lang.Tokenized()) {
		t.Errorf("spaCy has %d languages, and %v are built in", len(languages), lang.Tokenized())
	}
}

func TestOracleCustomisedTokenizers(t *testing.T) {
	t.Parallel()
	var tokenizers map[string]spaCysTokens
	folder := t.TempDir()
	if oracle.Ask(t, &tokenizers, "languages.py", "customised", folder); len(tokenizers) != 3 {
		t.Fatalf("there are %d", len(tokenizers))
	}
	for name, want := range tokenizers {
		want.check(t, filepath.Join(folder, name, "tokenizer"))
	}
	if rules, err := Load(filepath.Dir(oracle.Model(t, "en_core_web_sm"))); err != nil || rules.Language() != "en" {
		t.Errorf("an installed model gives %v", err)
	}
}
