package matcher

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestWhatIsNotSupportedIsRefusedByName(t *testing.T) {
	lines := map[string]string{
		`New York`: "is not a JSON object", `[{"label": "A"}]`: "starts a JSON array", `{'label': 'A'}`: "not valid JSON at byte 2", "{\"label\": \"\xe9\"}": "UTF-8",
		`{"pattern": "a"}`: `no "label"`, `{"label": "A"}`: `no "pattern"`, `{"label": "A", "pattern": ""}`: "takes no tokens", `{"label": "A", "pattern": []}`: "takes no tokens",
		`{"label": "A", "pattern": "a", "id": 7}`: `"id" is 7`, `{"label": "A", "label": "B"}`: `the key "label" twice`, `{"label": 1e999}`: "too large",
	}
	for token, want := range map[string]string{
		`"a"`: `token 1 is "a"`, `{"LEMA": "a"}`: `the attribute "LEMA" is not supported`, `{"_": {"a": 1}}`: "custom attributes", `{"OP": "{0}"}`: "takes no tokens",
		`{"OP": "*?"}`: `the OP "*?"`, `{"OP": "{,}"}`: `the OP "{,}"`, `{"OP": "{3,2}"}`: "wrong way round", `{"OP": "{99999999999999999999}"}`: "counts past 1000",
		`{"LOWER": 1}`: "LOWER: 1 is not a value", `{"LOWER": null}`: "give a string", `{"LOWER": ["a"]}`: "give a string", `{"IS_STOP": "true"}`: "give true or false", `{"LENGTH": 1.5}`: "a whole number",
		`{"LOWER": {"LIKE": "a"}}`: `the operator "LIKE"`, `{"LOWER": {"FUZZY0": "a"}}`: `the operator "FUZZY0"`, `{"LOWER": {"IN": "a"}}`: "give it a list", `{"LOWER": {">": 1}}`: "> compares numbers",
		`{"LENGTH": {">": "1"}}`: "give it a number", `{"LENGTH": {"REGEX": "1"}}`: "REGEX is for attributes that are text", `{"TEXT": {"REGEX": "(a)\\1"}}`: "back-references are not supported",
		`{"TEXT": {"REGEX": {"INTERSECTS": []}}}`: `"INTERSECTS" inside REGEX`, `{"TEXT": {"REGEX": "(a{999}){999}"}}`: "too large", `{"MORPH": {"IN": ["Sing"]}}`: `"Sing" is not a feature`,
		`{"ENT_IOB": "U"}`: "not a mark", `{"ENT_IOB": {"IN": ["B"]}}`: "give 3 for B",
	} {
		lines[`{"label": "A", "pattern": [`+token+`]}`] = want
	}
	for line, want := range lines {
		_, err := Parse([]byte(`{"label": "A", "pattern": "a"}` + "\n\n" + line))
		if err == nil || !strings.HasPrefix(err.Error(), "line 3: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
	if _, err := Parse([]byte("\n \n")); err == nil {
		t.Error("a file without patterns is taken")
	}
}

func TestAFileMayBeSavedInOtherWays(t *testing.T) {
	const clean = `{"label": "A", "pattern": "café"}` + "\n" + `{"label": "B", "id": null, "note": 1, "pattern": [{"lower": "é"}]}` + "\n"
	for _, file := range []string{
		clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", " \r\n\r\n"), strings.ReplaceAll(clean, "\n", "\r"), strings.TrimSpace(clean),
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
	} {
		if got := describe(allMatches(t, compileWith(t, file, Options{Rules: english(t)}), spaced("café É"))); got != "A 0:1, B 1:2" {
			t.Errorf("%q: got %s", file, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"label": "A", "pattern": [{"LOWER": {"REGEX": {"NOT_IN": ["a"]}}, "OP": "{1,2}"}, {"MORPH": {"IN": ["A=b"]}, "LENGTH": {"<": 2}, "OP": "*"}]}`)
	f.Fuzz(func(t *testing.T, file string) {
		patterns, err := Parse([]byte(file))
		if err != nil {
			return
		}
		m := must(patterns.Compile(Options{Rules: english(t)}))
		if found, count := allMatches(t, m, annotated()), must(m.Count(annotated())); len(found) != int(count) {
			t.Errorf("found %d, and counted %d", len(found), count)
		}
	})
}
