package clean

import (
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
)

// cases have datatrove's answers: a reason, or else the text that is kept. An oracle test asks about the same.
var cases = []struct{ filter, config, text, reason, kept string }{
	{c4Name, `{"min_num_sentences": 1}`, " Menu\r\nOne two three.[1][edit]\x1cWait for it...\u2028He said [٣][²][]\"so\"\u00a0", "", "One two three.\nHe said [²]\"so\""},
	{c4Name, `{"min_num_sentences": 1}`, "Use JavaScript { here.\nOur coo\u212Aie POLICY applies.\nUse javascrİpt here.", "", "Use javascrİpt here."},
	{c4Name, `{"min_num_sentences": 1}`, "no { stop\nlorem ipsum.\nIt is fine.", "", "It is fine."},
	{c4Name, `{}`, "JavaScript and Lorem [1]Ipsum.", "lorem_ipsum", ""},
	{c4Name, `{}`, "Our terms of use {.", "curly_bracket", ""},
	{c4Name, `{"min_num_sentences": 3, "min_words_per_line": 0, "filter_no_terminal_punct": false}`, "a\n[1]\nb", "", "a\n\nb"},
	{c4Name, `{"min_num_sentences": 2, "split_paragraph": false}`, "It is\none. No. And this is\ttwo!\n\nBut no", "", "It is\none. And this is\ttwo!"},
	{c4Name, `{"min_num_sentences": -1}`, "Nothing stays", "", ""},
	{repetitionName, `{}`, "", "empty", ""},
	{repetitionName, `{}`, "\n", "dup_line_frac", ""},
	{repetitionName, `{"top_n_grams": [], "dup_n_grams": [[2, 0.1]]}`, "ab c x a bc", "duplicated_2_n_grams", ""},
	{repetitionName, `{"top_n_grams": [[2, 0.3]]}`, "a b longer words", "", "a b longer words"},
	{repetitionName, `{"top_n_grams": [[2, 0.3]]}`, "longer words a b", "top_2_gram", ""},
	{qualityName, `{"min_doc_words": 2}`, "word １ » ►", "gopher_short_doc", ""},
	{qualityName, `{"min_doc_words": 2}`, "word ‘", "gopher_below_avg_threshold", ""},
	{fineWebName, `{}`, " \n\x1f\u3000", "empty", ""},
	{fineWebName, `{}`, "A line that is long enough, from Windows.\r\n", "line_punct_ratio", ""},
	{fineWebName, `{"line_punct_exclude_zero": true}`, "Short", "short_line_ratio", ""},
}

func TestCases(t *testing.T) {
	tok := loadTokenizer(t, "en")
	for _, c := range cases {
		got := judgeAll(t, tok, []string{c.filter}, mustParse(t, c.config), []string{c.text})[0]
		if got.Reason != c.reason || got.Kept() && got.Text != c.kept {
			t.Errorf("%s on %q: %+v", c.filter, c.text, got)
		}
	}
}

// datatrove divides by zero here.
func TestNoWordsFailNoRatio(t *testing.T) {
	tok := loadTokenizer(t, "en")
	for config, want := range map[string]string{"min_doc_words: 0": "gopher_enough_stop_words", "{min_doc_words: 0, min_stop_words: 0}": ""} {
		for _, got := range judgeAll(t, tok, []string{qualityName}, mustParse(t, config), []string{"", " \n"}) {
			if got.Reason != want {
				t.Errorf("%s: %+v", config, got)
			}
		}
	}
}

type countingTokenizer struct {
	Tokenizer
	bytes int
}

func (c *countingTokenizer) TokenizeBatch(batch *document.Batch) (*document.Batch, error) {
	c.bytes += batch.TextBytes()
	return c.Tokenizer.TokenizeBatch(batch)
}

func TestATextIsTokenizedOnce(t *testing.T) {
	const text = `The river rises in the hills above our town, where it is cold.
Farmers have grown barley along both banks for many centuries.
Every spring some of their fields lie under water for a week.
Nobody minds much, because good soil comes down with each flood.
At last it reaches an estuary that shelters thousands of birds.`
	tok := loadTokenizer(t, "en")
	for _, c := range []struct {
		names, text string
		want        int
	}{
		{strings.Join(Names(), " "), text, len(text)},
		{"c4", text, 0},
		{"fineweb", text, 0},
		{"gopher-quality c4 gopher-repetition fineweb", "Menu\n" + text, len("Menu\n") + 2*len(text)},
	} {
		counting := &countingTokenizer{Tokenizer: tok}
		got := judgeAll(t, counting, strings.Fields(c.names), DefaultConfig(), []string{c.text})[0]
		if !got.Kept() || got.Text != text || counting.bytes != c.want {
			t.Errorf("%s: %d bytes are tokenized, want %d: %+v", c.names, counting.bytes, c.want, got)
		}
	}
}

func TestATokenWithSpacesIsOneWord(t *testing.T) {
	config, text := mustParse(t, "{short_line_thr: 1, line_punct_thr: 0}"), []string{"EE. UU. EE. UU. EE. UU.\n"}
	for language, want := range map[string]string{"es": "list_ratio", "xx": ""} {
		if got := judgeAll(t, loadTokenizer(t, language), []string{fineWebName}, config, text)[0]; got.Reason != want {
			t.Errorf("%s: %+v", language, got)
		}
	}
}

func TestCounterGrows(t *testing.T) {
	var c counter
	text := strings.Repeat("a", 300)
	c.reset(text, 0)
	for start := range 2 {
		for size := range 299 {
			if isRepeat := c.add(start, start+size); isRepeat != (start == 1) {
				t.Fatalf("%d bytes from %d: %v", size, start, isRepeat)
			}
		}
	}
}
