//go:build oracle

package clean

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/testing/oracle"
	"github.com/corpuspack/corpuspack/tokenizer"
)

// A trial is a chain as the oracle takes it. Its config is JSON, and so YAML too.
type trial struct {
	Names    []string        `json:"names"`
	Config   json.RawMessage `json:"config"`
	Language string          `json:"language"`
}

// trials returns each filter alone, and the four in a chain, under each config.
func trials(language string, configs ...string) (all []trial) {
	for _, config := range configs {
		for _, name := range Names() {
			all = append(all, trial{[]string{name}, json.RawMessage(config), language})
		}
		all = append(all, trial{Names(), json.RawMessage(config), language})
	}
	return all
}

// corpusTrials are each filter with its defaults, and FineWeb's chain.
func corpusTrials() []trial {
	return append(trials("en", "{}")[:len(Names())], trials("en", `{"c4": {"filter_no_terminal_punct": false}}`)[len(Names())])
}

func writeFile(t *testing.T, name string, values ...any) string {
	t.Helper()
	var lines strings.Builder
	for _, value := range values {
		if err := json.NewEncoder(&lines).Encode(value); err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(lines.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// compare judges some texts, which are one in so many of a file's. It returns how often datatrove gave each reason.
func compare(t *testing.T, tok *tokenizer.Tokenizer, all []trial, texts []string, source string, every int, caches string) map[string]int {
	t.Helper()
	var answers [][]string
	oracle.Ask(t, &answers, "filters.py", "judge", writeFile(t, "chains.json", all), source, strconv.Itoa(every), caches)
	reasons := map[string]int{}
	for i, trial := range all {
		config, err := ParseConfig("config", trial.Config)
		if err != nil || len(answers[i]) != len(texts) || len(texts) == 0 {
			t.Fatalf("%d verdicts on %d texts: %v", len(answers[i]), len(texts), err)
		}
		failures := 0
		for j, verdict := range judgeAll(t, tok, trial.Names, config, texts) {
			got, want := verdict.Filter+" "+verdict.Reason, answers[i][j]
			if verdict.Kept() {
				got = fmt.Sprintf("kept %.8x", sha256.Sum256([]byte(verdict.Text)))
			}
			if got != want && want != "fails" {
				if failures++; failures <= 3 {
					t.Errorf("%v with %s on text %d, %.500q: %s, want %s", trial.Names, trial.Config, j, texts[j], got, want)
				}
			}
			if strings.HasPrefix(want, "kept") {
				want = "kept"
			}
			reasons[want]++
		}
	}
	if verdicts := len(texts) * len(all); 2*reasons["fails"] > verdicts {
		t.Errorf("datatrove fails on %d of %d verdicts, so too few were compared", reasons["fails"], verdicts)
	}
	t.Logf("%s: %d documents, %d chains: %v", filepath.Base(source), len(texts), len(all), reasons)
	return reasons
}

// compareCorpus judges one in so many of the documents of each file in a folder.
func compareCorpus(t *testing.T, folder string, every int) {
	files, _ := filepath.Glob(filepath.Join(folder, "*.jsonl*"))
	if len(files) == 0 {
		t.Fatalf("%q has no JSON Lines; see docs/testing.md", folder)
	}
	tok := loadTokenizer(t, "en")
	for _, file := range files {
		plan, err := input.NewPlan(t.Context(), []string{file}, input.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var texts []string
		count := 0
		for batch, err := range plan.Batches(t.Context()) {
			if err != nil {
				t.Fatal(err)
			}
			for doc := range batch.Docs() {
				if count%every == 0 {
					texts = append(texts, doc.Text())
				}
				count++
			}
		}
		compare(t, tok, corpusTrials(), texts, file, every, "warm")
	}
}

func TestOracleShareOfCorpus(t *testing.T) {
	t.Parallel()
	compareCorpus(t, oracle.Data(t, "bench"), 8)
}

// compareTexts leaves datatrove's use of spaCy as it is.
func compareTexts(t *testing.T, tok *tokenizer.Tokenizer, all []trial, texts []string) map[string]int {
	t.Helper()
	var records []any
	for _, text := range texts {
		records = append(records, map[string]string{"text": text})
	}
	return compare(t, tok, all, texts, writeFile(t, "texts.jsonl", records...), 1, "cold")
}

func TestOracleThresholds(t *testing.T) {
	t.Parallel()
	var texts []string
	for _, e := range edges() {
		texts = append(texts, e.on, e.past)
	}
	reasons := compareTexts(t, loadTokenizer(t, "en"), corpusTrials(), texts)
	for _, e := range edges() {
		if reasons[e.filter+" "+e.reason] == 0 {
			t.Errorf("no text gave %s", e.reason)
		}
	}
}

func randomTrials(language string, count uint64, words []string, configs ...string) []trial {
	for seed := range count {
		configs = append(configs, randomConfig(seed, words))
	}
	all := trials(language, configs...)
	for _, config := range configs {
		all = append(all, trial{[]string{c4Name, fineWebName, qualityName, repetitionName}, json.RawMessage(config), language})
	}
	return all
}

func TestOracleRandomTexts(t *testing.T) {
	t.Parallel()
	compareTexts(t, loadTokenizer(t, "en"), randomTrials("en", 12, englishWords, "{}"), randomTexts(1, 2000, englishWords))
}

// TestOracleCharacters tries each character that is special to a filter, and its neighbours, in each role.
func TestOracleCharacters(t *testing.T) {
	t.Parallel()
	characters := []rune(terminalPunctuation + otherPunctuation + strings.Join(oddSpaces, "") + strings.Join(oddWords, ""))
	for _, r := range slices.Clone(characters) {
		characters = append(characters, max(r-1, 0), r+1)
	}
	for r := range rune(0x180) {
		characters = append(characters, r)
	}
	var texts []string
	for _, r := range slices.Compact(slices.Sorted(slices.Values(characters))) {
		for _, form := range []string{"%c", "a%c", "%[1]ca b%[1]cc [%[1]c]. d%[1]c", "a. %c"} {
			texts = append(texts, fmt.Sprintf(form, r))
		}
	}
	compareTexts(t, loadTokenizer(t, "en"), trials("en", `{
		"gopher-quality": {"min_doc_words": 1, "min_avg_word_length": 0, "min_stop_words": 0},
		"c4": {"min_num_sentences": 2, "min_words_per_line": 1, "filter_no_terminal_punct": false},
		"fineweb": {"short_line_thr": 1}}`), texts)
}

// TestOracleLanguages has Spanish too, since some of its tokens have a space inside.
func TestOracleLanguages(t *testing.T) {
	// These are settings of the kind that FineWeb-2 has.
	const settings = `{
		"gopher-repetition": {"dup_para_frac": 0, "dup_line_char_frac": 0, "dup_para_char_frac": 0, "dup_line_frac": 0.263,
			"top_n_grams": [[2, 0.169], [3, 0.153], [4, 0.137]], "dup_n_grams": [[5, 0.141], [7, 0.126], [10, 0.098]]},
		"gopher-quality": {"min_avg_word_length": 0, "max_avg_word_length": 15, "max_non_alpha_words_ratio": 0.774, "stop_words": %s},
		"fineweb": {"short_line_thr": 999, "char_duplicates_ratio": 0.1, "line_punct_thr": 0.0, "new_line_ratio": 0.152}}`
	for language, stopWords := range map[string]string{
		"de": `["der", "und", "die", "für"]`, "fr": `["de", "la", "l'", "à"]`, "ru": `["и", "в", "на", "не"]`, "es": `["de", "la", "EE. UU."]`,
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			declaration, err := os.ReadFile(filepath.Join(oracle.Data(t, "languages"), language+".txt"))
			if err != nil {
				t.Fatal(err)
			}
			rules := filepath.Join(t.TempDir(), language)
			oracle.Ask(t, new(any), "filters.py", "rules", language, rules)
			words := strings.Fields(string(declaration))
			texts := append(randomTexts(2, 400, words), string(declaration))
			for lines := range slices.Chunk(strings.SplitAfter(string(declaration), "\n"), 7) {
				texts = append(texts, strings.Join(lines, ""))
			}
			compareTexts(t, loadTokenizer(t, rules), randomTrials(language, 4, words, fmt.Sprintf(settings, stopWords)), texts)
		})
	}
}

func TestOracleCases(t *testing.T) {
	t.Parallel()
	var all []trial
	var texts []string
	for _, c := range cases {
		all = append(all, trial{[]string{c.filter}, fmt.Appendf(nil, `{%q: %s}`, c.filter, c.config), "en"})
		texts = append(texts, c.text)
	}
	compareTexts(t, loadTokenizer(t, "en"), all, texts)
}
