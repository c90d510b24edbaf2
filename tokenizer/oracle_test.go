//go:build oracle

package tokenizer

import (
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/corpuspack/corpuspack/internal/oracle"
	"github.com/corpuspack/corpuspack/tokenizer/internal/rulefile"
)

// English uses neither token_match nor special cases with spaces, and few of the
// features of patterns. spaCy's other languages use them all.
func TestOracleRulesOfEveryLanguage(t *testing.T) {
	var languages map[string]struct {
		Rules  rulefile.Rules
		Texts  []string
		Tokens [][]string
	}
	oracle.Ask(t, &languages, "facts.py", "languages", oracle.Data(t, "languages"))
	if len(languages) != 74 {
		t.Fatalf("spaCy gave %d languages", len(languages))
	}
	for code, language := range languages {
		rules, err := compile(&language.Rules)
		if err != nil {
			t.Errorf("%s: %v", code, err)
			continue
		}
		tokenizer := New(rules)
		for i, text := range language.Texts {
			var got []string
			for _, token := range mustTokenize(t, tokenizer, text).Tokens() {
				got = append(got, token.Text+map[bool]string{false: "|", true: "| "}[token.Space])
			}
			if !slices.Equal(got, language.Tokens[i]) {
				t.Errorf("%s: %.200q gives %.40q, want %.40q", code, text, got, language.Tokens[i])
				break
			}
		}
	}

	english, err := rulefile.Read(os.DirFS("lang/en"))
	if err != nil {
		t.Fatal(err)
	}
	theirs := languages["en"].Rules.SpecialCases
	for key, tokens := range english.SpecialCases {
		if !reflect.DeepEqual(tokens, theirs[key]) {
			t.Errorf("the special case %q is %q, and in spaCy %q", key, tokens, theirs[key])
		}
	}
	if len(english.SpecialCases) != len(theirs) {
		t.Errorf("there are %d special cases, and in spaCy %d", len(english.SpecialCases), len(theirs))
	}
}
