//go:build oracle

package pipeline_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/rangetable"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/testing/oracle"
	"github.com/corpuspack/corpuspack/pipeline"
	"github.com/corpuspack/corpuspack/vocab"
)

func describeWord(lexicon *vocab.Lexicon, text string) string {
	w, _ := lexicon.Add(text)
	fields := []string{fmt.Sprint(w.ID()), w.Lower(), w.Norm(), w.Shape(), w.Prefix(), w.Suffix(), fmt.Sprint(w.Length())}
	for flag, name := range lexicon.Flags() {
		if w.Is(flag) {
			fields = append(fields, name)
		}
	}
	return strings.Join(fields, " ")
}

// hardWords are the characters of the first two planes on which Python 3.11 and 3.12 agree, and what sits at the edges of the like_ flags.
func hardWords() []string {
	words := strings.Fields("www. www.a a.b/ a.com:80 a.COM .a.com a.é 1/2 1/2/3 -1,5 +-1 ±² 21ST 2.nd st 1/2th o.ne a@b.c a@b é@b.c a+@b-.-x ǅa Aǅ A1b Mex$ ’’ '' `` ❮ " + strings.Repeat("é", 99) + " " + strings.Repeat("é", 100))
	older := rangetable.Assigned("13.0.0")
	for r := rune(0); r < 0x20000; r++ {
		if utf8.ValidRune(r) && unicode.Is(older, r) && !unicode.In(r, unicode.Han, unicode.Hangul, unicode.Co) && r != 0x10FC && r != 0xAB69 {
			words = append(words, string(r))
		}
	}
	return words
}

func TestOracleLexicalAttributes(t *testing.T) {
	t.Parallel()
	for _, code := range []string{"en", "xx"} {
		d, err := dataset.Open(t.Context(), convert(t, pipeline.Options{Tokenizer: code}, oracle.Data(t, "bench"), oracle.Data(t, "languages")))
		if err != nil {
			t.Fatal(err)
		}
		counts, err := d.CountWords(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		words := hardWords()
		for count, err := range counts.All() {
			if words = append(words, count.Text); err != nil {
				t.Fatal(err)
			}
		}
		counts.Close()
		list, _ := json.Marshal(words)
		var want []string
		oracle.Ask(t, &want, "languages.py", "attributes", code, writeFile(t, t.TempDir(), "words.json", string(list)))
		lexicon, _ := vocab.NewLexicon(code)
		var differing []string
		for i, word := range words {
			if got := describeWord(lexicon, word); got != want[i] {
				differing = append(differing, fmt.Sprintf("%q has %q, want %q\n", word, got, want[i]))
			}
		}
		if t.Logf("%s: %d words of the corpora and %d more, %d differ", code, counts.Types, len(words)-int(counts.Types), len(differing)); len(differing) > 0 {
			t.Error(differing[:min(len(differing), 10)])
		}
	}
}

func TestOracleSentences(t *testing.T) {
	t.Parallel()
	var marked, unmarked comparison
	oracle.Ask(t, &marked, "languages.py", "sentences", convert(t, pipeline.Options{Sentences: true, ShardSize: 8_000_000}, oracle.Data(t, "bench"), oracle.Data(t, "languages")))
	oracle.Ask(t, &unmarked, "languages.py", "sentences", convert(t, pipeline.Options{}, sampleCorpus))
	if t.Logf("%+v", marked); marked.Documents == 0 || marked.Differing > 0 || unmarked.Differing == 0 {
		t.Errorf("without sentences: %+v", unmarked)
	}
}
