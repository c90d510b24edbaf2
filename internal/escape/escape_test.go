package escape_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/corpuspack/corpuspack/internal/escape"
)

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"a\x1b[2J\n\x7f\u009b\xff":             `a\x1b[2J\n\x7f\u009b\xff`,
		"\u061c\u200f\u202e\u2066\u2028\u2029": `\u061c\u200f\u202e\u2066\u2028\u2029`,
		"می\u200cروم 👩\u200d🔬 \"é\\ \ufffd":    "می\u200cروم 👩\u200d🔬 \"é\\ \ufffd",
	} {
		if got := escape.Text(text); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestQuote(t *testing.T) {
	for word, want := range map[string]string{
		"می\u200cروم": "\"می\u200cروم\"", "\u200d": `"\u200d"`, "a\u200cb": `"a\u200cb"`, `م\u200c`: `"م\\u200c"`, "م\u202e": `"م\u202e"`, "0123456789": `"01234567"`,
	} {
		if got := escape.Quote(word, 8); got != want {
			t.Errorf("%q gives %s", word, got)
		}
	}
}

func TestJSONKeepsItsMeaning(t *testing.T) {
	const before = "\u202e"
	for r := rune(0); r <= unicode.MaxRune; r += 1 + r>>14<<8 {
		text := strings.Repeat("a", int(r%17)) + string(r) + `é\` + string(r) + "and some more"
		quoted, err := jsontext.AppendQuote([]byte(before), text)
		if err != nil {
			t.Fatal(err)
		}
		plain := string(quoted[len(before):])
		got, kept := strings.CutPrefix(string(escape.JSON(quoted, len(before))), before)
		var decoded string
		if err := json.Unmarshal([]byte(got), &decoded); err != nil || !kept || decoded != text {
			t.Fatalf("%q gives %q, %v", text, got, err)
		}
		if strings.ContainsFunc(got, escape.Needed) || !escape.Needed(r) && got != plain {
			t.Fatalf("%q gives %q", text, got)
		}
	}
}
