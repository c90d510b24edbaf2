//go:build oracle

package tokenizer

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/internal/testing/oracle"
)

// spaCysTokens are what one of its tokenizers makes of some texts.
type spaCysTokens struct {
	Texts  []string
	Tokens [][]string
	Norms  map[string]string // those that the words of its special cases have anyway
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

func TestOracleEveryLanguage(t *testing.T) {
	t.Parallel()
	var languages map[string]spaCysTokens
	folder, builtIn, texts := t.TempDir(), 0, 0
	oracle.Ask(t, &languages, "languages.py", "every", folder, oracle.Data(t, "languages"))
	for code, want := range languages {
		saved := want.check(t, filepath.Join(folder, code))
		if texts += len(want.Texts); saved.Language() != code {
			t.Errorf("%s is taken for %q", code, saved.Language())
		}
		if _, err := Load(code); err != nil {
			if !strings.Contains(err.Error(), "spacy.blank('"+code+"').to_disk") {
				t.Error(err)
			}
			continue
		}
		if builtIn++; !reflect.DeepEqual(want.check(t, code).source.SpecialCases, saved.source.SpecialCases) {
			t.Errorf("%s has other special cases than spaCy's", code)
		}
	}
	if t.Logf("%d texts", texts); len(languages) != 74 || builtIn != 33 {
		t.Errorf("there are %d languages, of which %d are built in", len(languages), builtIn)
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
