package tokenizer

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/rulefile"
)

func englishRules(t testing.TB) *Rules {
	t.Helper()
	rules, err := Load("en")
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func mustTokenize(t testing.TB, tokenizer *Tokenizer, text string) document.Doc {
	t.Helper()
	doc, err := tokenizer.Tokenize(text)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// show separates tokens with ¦, and marks a norm with → and a space flag with ␣.
func show(doc document.Doc) string {
	var shown []string
	for _, token := range doc.Tokens() {
		if token.Norm != "" {
			token.Text += "→" + token.Norm
		}
		if token.Space {
			token.Text += "␣"
		}
		shown = append(shown, token.Text)
	}
	return strings.Join(shown, "¦")
}

func rebuild(doc document.Doc) string {
	var text strings.Builder
	for _, token := range doc.Tokens() {
		text.WriteString(token.Text)
		if token.Space {
			text.WriteByte(' ')
		}
	}
	return text.String()
}

func TestEnglish(t *testing.T) {
	tokenizer := New(englishRules(t))
	for text, want := range map[string]string{
		"":                 "",
		" a":               " ¦a",
		"a  b":             "a␣¦ ¦b",
		"a \nb":            "a␣¦\n¦b",
		"a\n b":            "a¦\n ¦b",
		"a  ":              "a␣¦ ",
		"a\x1cb\u200bc":    "a¦\x1c¦b\u200bc",
		"a\u00a0b":         "a¦\u00a0→  ¦b",
		"I can't, gonna":   "I␣¦ca→can¦n't→not¦,␣¦gon→going¦na→to",
		"(Don’t)":          "(¦Do→do¦n’t→not¦)",
		"well Ill its":     "well␣¦Ill␣¦its",
		"N.Y. at 5pm":      "N.Y.→New York␣¦at␣¦5¦pm→p.m.",
		"a-don't":          "a¦-¦don't",
		"……a a……":          "…¦…¦a␣¦a¦……",
		"$5 +5 +a 5km 5тб": "$¦5␣¦+5␣¦+¦a␣¦5¦km␣¦5тб",
		"end. J. NATO.":    "end¦.␣¦J.␣¦NATO¦.",
		"one.Two 1-2 a/b":  "one¦.¦Two␣¦1¦-¦2␣¦a¦/¦b",
		"(a-b.com/x-y).":   "(¦a-b.com/x-y¦)¦.",
		"8.8.8.8/a-b":      "8.8.8.8/a-b",
		"10.0.0.1/a-b":     "10.0.0.1¦/¦a¦-¦b",
		"192.168.1.1/a":    "192.168.1.1¦/¦a",
		"172.16.0.1/a":     "172.16.0.1¦/¦a",
		"172.32.0.1/a":     "172.32.0.1/a",
		">:(;":             ">:(¦;",
		"x:)":              "x¦:)",
		"x:) )":            "x¦:¦)␣¦)",
		"a'' ''b":          "a¦''␣¦'¦'¦b",
		":\n)":             ":¦\n¦)",
	} {
		for _, cache := range []string{"cold", "warm"} {
			if got := show(mustTokenize(t, tokenizer, text)); got != want {
				t.Errorf("%q, %s: got %q, want %q", text, cache, got, want)
			}
		}
	}
}

func TestFeaturesThatEnglishLacks(t *testing.T) {
	rules, err := compile(&rulefile.Rules{
		Prefix: `^\(|<a[^>]+>`, Suffix: `\.$`, Infix: `-|(?<=')(?=\w)`, Token: `\d+-\d+\.$`,
		SpecialCases: map[string][]rulefile.Token{"EE. UU.": {{Text: "EE. UU.", Norm: "USA"}}},
	}, "")
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"(EE. UU. x": "(¦EE. UU.→USA␣¦x",
		"1-2. 1-a.":  "1-2.␣¦1¦-¦a¦.",
		"l'ami":      "l'¦ami",
		"-a-b":       "-a¦-¦b",
		"éé<ab>yy":   "éé<a¦b>yy",
	} {
		if got := show(mustTokenize(t, New(rules), text)); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestWhitespaceIsPythons(t *testing.T) {
	for r := range rune(unicode.MaxRune + 1) {
		if want := unicode.IsSpace(r) || 0x1C <= r && r <= 0x1F; (spaceWidth(string(r)) > 0) != want {
			t.Errorf("%U: whitespace should be %v", r, want)
		}
	}
}

func randomText(random *rand.Rand) string {
	parts := []string{
		" ", " ", " ", "\n", "\u2003", "\x00", "don't", ":", ")", "(", "'", "'s", ".", "-", "a", "é", "N.Y.",
		"http://a.com/", "========", fmt.Sprint(random.IntN(1000)), strings.Repeat("x", random.IntN(300)),
	}
	var text strings.Builder
	for range random.IntN(200) {
		text.WriteString(parts[random.IntN(len(parts))])
	}
	return text.String()
}

func TestNoResultDependsOnTheCaches(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	// An explainer caches no chunk. The cramped tokenizer starts a new generation of words every few texts.
	uncached, roomy, cramped := NewExplainer(englishRules(t)), New(englishRules(t)), newTokenizer(englishRules(t), 50, 4)
	var earlier []document.Doc
	for range 1000 {
		text := randomText(random)
		want, _, err := uncached.Explain(document.NewBatch(document.Record{Text: text}))
		if err != nil {
			t.Fatal(err)
		}
		for _, tokenizer := range []*Tokenizer{roomy, cramped} {
			doc := mustTokenize(t, tokenizer, text)
			if show(doc) != show(want.Doc(0)) {
				t.Fatalf("%q: got %q, want %q", text, show(doc), show(want.Doc(0)))
			}
			earlier = append(earlier, doc)
		}
	}
	for _, doc := range earlier {
		if rebuild(doc) != doc.Text() {
			t.Fatalf("after evictions, %q reads as %q", doc.Text(), rebuild(doc))
		}
	}
	if words := cramped.words.Lexemes().Len() - cramped.rules.words.Lexemes().Len(); words > 300 {
		t.Errorf("a store bounded at 50 words holds %d", words)
	}
}

// Were any step quadratic, these would outlast the test's time limit by hours.
func TestLongRuns(t *testing.T) {
	const n = 1_000_000
	tokenizer := New(englishRules(t))
	for _, c := range []struct {
		start, repeated string
		tokens          int
	}{
		{"wow", "!", n + 1},
		{"http://example.com/", "★", n + 1},
		{"", "k:", 2 * n},
		{"", "(", n},
		{"a", ".", 2},
		{"", "word ", n},
		{"", "x:) ", 2 * n},
		{"a", " ", 2},
	} {
		doc := mustTokenize(t, tokenizer, c.start+strings.Repeat(c.repeated, n))
		if doc.Len() != c.tokens || rebuild(doc) != doc.Text() {
			t.Errorf("%q and many %q: %d tokens, want %d that spell the text", c.start, c.repeated, doc.Len(), c.tokens)
		}
	}
}

func TestAllocationsDoNotFollowTokens(t *testing.T) {
	tokenizer := New(englishRules(t))
	batch := document.NewBatch(document.Record{Text: strings.Repeat("I can't (really) say x:) ", 1000)})
	if n := testing.AllocsPerRun(5, func() { _, _ = tokenizer.TokenizeBatch(batch) }); n > 12 {
		t.Errorf("%v allocations for a batch", n)
	}
}

func TestErrors(t *testing.T) {
	_, err := New(englishRules(t)).TokenizeBatch(document.NewBatch(document.Record{ID: "seven", Text: "caf\xe9"}))
	if err == nil || !strings.Contains(err.Error(), `"seven": the text is not valid UTF-8`) {
		t.Errorf("invalid UTF-8: got %v", err)
	}
	if _, err := Load("tlh"); err == nil || !strings.Contains(err.Error(), `"tlh"`) {
		t.Errorf("an unknown language: got %v", err)
	}
}

// A finished folder is recognized by this, so it must not change unless tokens do.
func TestFingerprintIsStable(t *testing.T) {
	if got, want := englishRules(t).Fingerprint(), "6523ca9505ccd5abe7c9cac520d57082"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzTokensRebuildTheText(f *testing.F) {
	f.Add("I can't\u00a0 (x:) )  a-b.com\n")
	tokenizer := New(englishRules(f))
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := tokenizer.Tokenize(text)
		if (err == nil) != utf8.ValidString(text) || err == nil && rebuild(doc) != text {
			t.Errorf("%q is not rebuilt; the error is %v", text, err)
		}
	})
}
