package concordance

import (
	"bufio"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/matcher"
)

// printed returns the line for the second of three tokens.
func printed(t *testing.T, s Style, words ...string) string {
	t.Helper()
	doc, err := document.FromWords(words, nil)
	if err != nil {
		t.Fatal(err)
	}
	batch, _ := doc.Batch()
	var text strings.Builder
	w := bufio.NewWriter(&text)
	for chunk := range s.Chunks(batch, func(yield func(matcher.Match, error) bool) { yield(matcher.Match{Start: 1, End: 2, Label: "L"}, nil) }, 1) {
		chunk.Write(w, 0, 1)
	}
	_ = w.Flush()
	return text.String()
}

func TestTheMatchAndTheLabelKeepTheirColumns(t *testing.T) {
	for _, c := range []struct{ left, match, right, want string }{
		{"ab", "m", "cd", "     ab  m  cd                        L\n"},
		{"abcdefghij", "m", strings.Repeat("x", 30), "…efghij  m  xxxxxxxxxxxxxxxxxxxxx…    L\n"},
		{"日本語の文", "猫", "e\u0301", "…語の文  猫  e\u0301                        L\n"},
		{"x日本語ab", "\n", "\t", "…本語ab  \\n                           L\n"},
		{"abcde\u0301fghijk", "  ", "\x1b[2J", "…fghijk  ␣␣  \\x1b[2J                  L\n"},
	} {
		if got := printed(t, Style{Context: 1}, c.left, c.match, c.right); got != c.want {
			t.Errorf("got\n%q, want\n%q", got, c.want)
		}
	}
}

func TestColourChangesNothingElse(t *testing.T) {
	plain, coloured := printed(t, Style{Context: 1}, "a", "\x1b[0m", "c"), printed(t, Style{Context: 1, Colour: true}, "a", "\x1b[0m", "c")
	uncoloured := strings.NewReplacer(matchColour, "", idColour, "", labelColour, "", noColour, "").Replace(coloured)
	if uncoloured != plain || !strings.Contains(coloured, matchColour+`\x1b[0m`+noColour) {
		t.Errorf("got %q for %q", coloured, plain)
	}
}
