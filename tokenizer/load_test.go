package tokenizer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func tokensUnder(t *testing.T, rules *Rules, text string) string {
	t.Helper()
	return show(mustTokenize(t, New(rules), text))
}

// folderOf takes names and contents in turn.
func folderOf(t *testing.T, files ...string) string {
	t.Helper()
	folder := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(folder, files[i])
		must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		must(0, os.WriteFile(path, []byte(files[i+1]), 0o600))
	}
	return folder
}

func saved(fields map[string]any) string { return string(must(msgpack.Marshal(fields))) }

var savedExample = saved(map[string]any{
	"suffix_search": `[!)]$`, "token_match": nil, "vocab": []byte{1}, "faster_heuristics": true,
	"exceptions": map[string]any{"gimme": []map[any]string{{65: "gim", "norm": "give"}, {"ORTH": "me"}}},
})

func TestPaths(t *testing.T) {
	model := folderOf(t, "model-1.0/tokenizer", savedExample, "model-1.0/meta.json", `{"lang": "fr"}`)
	for _, path := range []string{model, filepath.Join(model, "model-1.0"), filepath.Join(model, "model-1.0", "tokenizer")} {
		if rules := must(Load(path)); tokensUnder(t, rules, "(gimme gimme!") != "(gimme␣¦gim→give¦me¦!" || rules.Language() != "fr" {
			t.Errorf("%s gives %s", path, tokensUnder(t, rules, "(gimme gimme!"))
		}
	}
	own := folderOf(t, "._a.rules", "\x00", "a.RULES.txt", "extends en\ncases\n gim=give me\ntokens\n #\\w+\nexcept infixes\n (?<={letter}),(?={letter})")
	for _, path := range []string{own, filepath.Join(own, "a.RULES.txt")} {
		if got := tokensUnder(t, must(Load(path)), "gimme #tag a,b can't"); got != "gim→give¦me␣¦#tag␣¦a,b␣¦ca→can¦n't→not" {
			t.Errorf("%s gives %s", path, got)
		}
	}
}

func TestWhatCannotBeLoadedSaysWhy(t *testing.T) {
	file := func(content string) string { return filepath.Join(folderOf(t, "tokenizer", content), "tokenizer") }
	for name, want := range map[string]string{
		"ja":               "a segmenter of its own",
		"th":               "--tokens-key",
		"vi":               "--tokens-key",
		"out":              "or a path, as in ./out",
		"en_core_web_none": "no such file or directory; give a language's code",
		folderOf(t, "meta.json", `{"lang":"zh"}`, "tokenizer/cfg", `{"segmenter":"pkuseg"}`): "or give the code zh, which cuts into characters",
		folderOf(t, "meta.json", `{"lang":"ko"}`):                                            "spaCy cuts ko with a segmenter",
		folderOf(t, "a.rules", "extends compounds"):                                          "only a built-in language can be extended",
		folderOf(t, "rules.txt", "extends en"):                                               "none whose name ends in .rules",
		folderOf(t, "a.rules", "# nothing"):                                                  "hold no rules",
		folderOf(t, "a.rules", "extends en\nprefixes\n (a)\\1"):                              "a.rules: line 3: back-references are not supported",
		folderOf(t, "a/tokenizer", "", "b/tokenizer", ""):                                    "several spaCy models",
		file(`{"version": "1.0"}`):                                                           "not the file that spaCy's rule-based Tokenizer saves",
		file(savedExample[:len(savedExample)-1]):                                             "cut short",
		file(saved(map[string]any{"infix_finditer": "(?>a)"})):                               "the infix pattern: atomic groups",
		file(saved(map[string]any{"exceptions": map[string][]any{"a": {}}})):                 `the special case "a": its tokens must`,
	} {
		if _, err := Load(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPatternsThatTakeTooLongAreAnError(t *testing.T) {
	tokenizer := New(must(Load(folderOf(t, "a.rules", "infixes\n (?=a*b)"))))
	for range 2 {
		if _, err := tokenizer.Tokenize("x " + strings.Repeat("a", 40_000) + " y"); err == nil || !strings.Contains(err.Error(), "too many steps on the 40000 bytes") {
			t.Errorf("got %v", err)
		}
		if got := show(mustTokenize(t, tokenizer, "cab y")); got != "c¦a¦b␣¦y" {
			t.Errorf("afterwards it gives %s", got)
		}
	}
}

func TestAddedCasesAndALexicon(t *testing.T) {
	english, lexicon := englishRules(t), must(vocab.NewLexicon("en"))
	for word, norm := range map[string]string{"colour": "color", "n't": "never", "me": "I", ")": "bracket", "plain": ""} {
		must(0, must(lexicon.Add(word)).SetNorm(norm))
	}
	rules := must(must(english.WithLexicon(lexicon)).WithSpecialCases(map[string][]document.Token{"gimme": {{Text: "gim", Norm: "give"}, {Text: "me"}}}))
	const text = "(gimme colour) isn't plain x:)"
	if got := tokensUnder(t, rules, text); got != "(¦gim→give¦me→I␣¦colour→color¦)→bracket␣¦is→is¦n't→not␣¦plain␣¦x¦:)" {
		t.Error(got)
	}
	if strings.Contains(tokensUnder(t, english, text), "give") || english.Fingerprint() == rules.Fingerprint() {
		t.Error("the first rules have changed, or the second have not")
	}
	if _, err := english.WithSpecialCases(map[string][]document.Token{"ab": {{Text: "a"}}}); err == nil {
		t.Error("tokens that do not spell their text are taken")
	}
}

func TestExplain(t *testing.T) {
	rules := must(Load(folderOf(t, "a.rules", "extends en\ntokens\n #\\w+")))
	batch := document.NewBatch(document.Record{Text: "x:) (a-b"}, document.Record{Text: "(a-b can't a.com #tag x:) y:)"})
	tokenized, names, err := NewExplainer(rules).Explain(batch)
	const want = "TOKEN REJOINED-1 PREFIX TOKEN INFIX TOKEN PREFIX TOKEN INFIX TOKEN SPECIAL-1 SPECIAL-2 URL_MATCH TOKEN_MATCH TOKEN REJOINED-1 TOKEN REJOINED-1"
	if err != nil || strings.Join(names, " ") != want || show(tokenized.Doc(1)) != tokensUnder(t, rules, batch.Doc(1).Text()) {
		t.Errorf("got %v, %v", names, err)
	}
}

func TestSentences(t *testing.T) {
	batch := must(New(englishRules(t)).TokenizeBatch(document.NewBatch(document.Record{Text: "! Go. \"Be\" Mr. X...\nno?!\nEnd."}, document.Record{}, document.Record{Text: "a. b! c"})))
	starts := func(batch *document.Batch) (words []string) {
		for doc := range must(MarkSentences(batch)).Docs() {
			for i, token := range doc.Tokens() {
				if doc.Number(document.SentStart, i) != -1 {
					words = append(words, token.Text)
				}
			}
		}
		return words
	}
	if got := strings.Join(starts(batch), "|"); got != "!|Go|Be|\n|a.|c" {
		t.Errorf("got %q", got)
	}
	given := make([]uint32, len(batch.Tokens().Words))
	given[1], given[2] = 1<<32-1, 1
	if got := strings.Join(starts(batch.WithColumn(document.SentStart, given)), "|"); got != "!|.|Be|\n|a.|c" {
		t.Errorf("with values given, got %q", got)
	}
}

// FuzzLoad takes its input for both kinds of file, and uses what loads.
func FuzzLoad(f *testing.F) {
	f.Add([]byte(savedExample))
	f.Add([]byte("class c\n a-z\nwords w\n a b=c\npattern p\n {c}+\nprefixes first\n {p}\nsuffixes\n (?<=a){w}\ninfixes\n -\ncases capitalized\n {w} \" x\"\nkeep\n a-b\nrespell\n a b\nexcept\n b-b"))
	f.Add([]byte("extends xx\nwithout cases\nwithout urls\nwords unit\n {unit} \"a b\"\nkeep capitalized upper\n {unit}\nprefixes anywhere\n ab+\nwords all from a.rules"))
	f.Fuzz(func(t *testing.T, file []byte) {
		for _, name := range []string{savedName, "a.rules"} {
			source, _, err := readFolder(fstest.MapFS{name: {Data: file}})
			var rules *Rules
			if err == nil {
				rules, err = compile(source, "")
			}
			if err != nil {
				continue
			}
			text := strings.ToValidUTF8(string(file), "")
			if doc, err := newTokenizer(rules, 10, 1).Tokenize(text); err == nil && rebuild(doc) != text {
				t.Errorf("%q gives %s", text, show(doc))
			}
		}
	})
}
