package clean

import (
	"bytes"
	"encoding/gob"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// fineWeb2 is in the form of one of FineWeb-2's files.
const fineWeb2 = `dup_line_frac: 0.263
dup_n_grams:
- - 5
  - 0.141
line_punct_thr: 0.0
min_avg_word_length: 0
stopwords:
- der
- "f\xFCr"
- 'on'
- no
- null
`

func TestParseConfig(t *testing.T) {
	all := mustChain(t, Names(), mustParse(t, fineWeb2)).Settings()
	if want := `{dup_line_frac: 0.263, dup_n_grams: [[5, 0.141]], min_avg_word_length: 0, stop_words: ["der", "für", "no", "null", "on"], line_punct_thr: 0}`; all != want {
		t.Errorf("got %s", all)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(fineWeb2)
	for yaml, want := range map[string]string{
		"\ufeff" + strings.ReplaceAll(fineWeb2, "\n", "\r\n"): all,
		utf16:                         all,
		"":                            "",
		"# nothing\nc4:\n---\n":       "",
		"stop_words: None":            "",
		"max_doc_words: 100_000":      "",
		"max_doc_words: 1e6":          "{max_doc_words: 1000000}",
		"max_doc_words: null":         "{max_doc_words: 0}",
		"dup_line_frac: None":         "{dup_line_frac: 0}",
		"top_n_grams: []":             "{top_n_grams: []}",
		"short_line_thr: .inf":        "{short_line_thr: +.inf}",
		"stop_chars: ['', .]":         `{stop_chars: ["", "."]}`,
		"c4:\n  filter_policy: False": "{filter_policy: false}",
		"min_doc_words: &n 7\n---\nc4: {filter_policy: no, min_words_per_line: *n}": "{min_doc_words: 7, min_words_per_line: 7, filter_policy: false}",
	} {
		if got := mustChain(t, Names(), mustParse(t, yaml)).Settings(); got != want {
			t.Errorf("%q gives %s, want %s", yaml, got, want)
		}
		if again := mustChain(t, Names(), mustParse(t, want)).Settings(); again != want {
			t.Errorf("%s reads back as %s", want, again)
		}
	}
}

func TestConfigErrors(t *testing.T) {
	for yaml, want := range map[string]string{
		"gopher-quality:\n  min_doc_word: 3":     `f.yml:2: gopher-quality has no parameter "min_doc_word"; did you mean min_doc_words?`,
		"\ngopher_quality:\n  min_doc_words: 3":  `f.yml:2: "gopher_quality" is neither a filter nor a parameter; did you mean gopher-quality?`,
		"short_line_threshold: 1":                `did you mean short_line_thr?`,
		"c4:\n  min_doc_words: 3":                "f.yml:2: min_doc_words is a parameter of gopher-quality, and not of c4",
		"c4:\n  fineweb:\n    new_line_ratio: 1": "f.yml:2: the filter fineweb stands under c4",
		"stopwords: [a]\nstop_words: [b]":        "f.yml:2: stop_words is set on line 1 already",
		"language_score: 0.8":                    "--classify and --where",
		"fineweb: {language: deu_Latn}":          "--tokenizer",
		"min_doc_words: 2.5":                     `f.yml:1: min_doc_words takes a whole number, but has "2.5"`,
		"min_doc_words:":                         "f.yml:1: min_doc_words takes a whole number, but has nothing",
		"dup_line_frac: 0,3":                     `dup_line_frac takes a number, but has "0,3"`,
		"dup_line_frac: .nan":                    "takes a number",
		"new_line_ratio: null":                   "takes a number",
		"min_num_sentences: None":                "takes a whole number",
		"filter_policy: 2":                       "takes true or false",
		"filter_policy: null":                    "takes true or false",
		"stop_words: the":                        "takes a list of strings",
		"stop_words:\n- a\n- #\n":                "f.yml:3: stop_words takes a list of strings",
		"top_n_grams:\n- [2, 0.2]\n- [0, 0.1]":   "f.yml:3: top_n_grams takes a list of pairs",
		"top_n_grams: ((2, 0.2),)":               "such as [[2, 0.2], [3, 0.18]]",
		"- c4":                                   "f.yml:1: expected names with values",
		"c4: true":                               "f.yml:1: expected names with values",
		"c4:\n\tfilter_policy: false":            "f.yml:2: this is not valid YAML",
		"stop_words: [f\xfcr]":                   "saved as UTF-8",
		"&a {c4: *a}":                            "the filter c4 stands under c4",
		"\"\\e[31m\": 1":                         `"\x1b[31m" is neither`,
	} {
		if _, err := ParseConfig("f.yml", []byte(yaml)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", yaml, err, want)
		}
	}
}

func TestChainErrors(t *testing.T) {
	config := DefaultConfig()
	config.GopherRepetition.DupNGrams[0].N = 0
	for names, want := range map[string]string{
		"": "no filter is named", "c4 fineweb c4": "c4 is named twice", "FineWeb": "did you mean fineweb?",
		"gopher_repetiton": "did you mean gopher-repetition?", "gopher-repetition": "cannot have 0 words",
	} {
		if _, err := NewChain(strings.Fields(names), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", names, err, want)
		}
	}
}

func TestNoTwoParametersShareAName(t *testing.T) {
	seen := map[string]bool{"": true}
	for _, p := range new(DefaultConfig()).parameters() {
		if seen[p.name] {
			t.Errorf("%s has the parameter %q", p.filter, p.name)
		}
		seen[p.name] = true
	}
}

// FuzzParseConfig also sends the config as it goes to a worker, which must decide alike.
func FuzzParseConfig(f *testing.F) {
	f.Add([]byte(fineWeb2))
	f.Add([]byte("{stop_words: [], top_n_grams: []}"))
	f.Add([]byte(randomConfig(1, englishWords)))
	f.Fuzz(func(t *testing.T, yaml []byte) {
		config, err := ParseConfig("f.yml", yaml)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f.yml:") {
				t.Fatal(err)
			}
			return
		}
		mustChain(t, Names(), config)
		var wire bytes.Buffer
		var received Config
		if gob.NewEncoder(&wire).Encode(config) != nil || gob.NewDecoder(&wire).Decode(&received) != nil || !reflect.DeepEqual(received, config) {
			t.Fatalf("%+v arrives as %+v", config, received)
		}
	})
}
