package jsonl_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/input/internal/jsonl"
)

func TestFields(t *testing.T) {
	flat, nested := jsonl.Decoder{TextKey: "text", IDKey: "id"}, jsonl.Decoder{TextKey: "a.b", IDKey: "a.c.id"}
	for _, c := range []struct {
		decoder    *jsonl.Decoder
		line, want string
	}{
		{&flat, `{"text":"a\n\u00e9\ud83d\ude00"}`, "a\né😀||false|"},
		{&flat, ` { "z" : [1, 2], "t\u0065xt": "", "id": "x", "a": {} } `, `|x|true|{"z":[1,2],"a":{}}`},
		{&flat, `{"id":12345678901234567890123,"text":"a"}`, "a|12345678901234567890123|true|"},
		{&flat, `{"id":NaN,"text":"NaN \" Infinity \\","NaN":[NaN,{"a":-Infinity},Infinity,-1]}`, `NaN " Infinity \||false|{"NaN":[null,{"a":null},null,-1]}`},
		{&flat, `{"id":null,"text":"a"}`, "a||false|"},
		{&flat, `{"id":"","text":"a"}`, "a||true|"},
		{&jsonl.Decoder{TextKey: "text", IDKey: "id", NoMeta: true}, `{"n":1,"text":"a"}`, "a||false|"},
		{&nested, `{"text":1,"a":{"x":2,"b":"t","c":{"id":7}},"id":3}`, `t|7|true|{"text":1,"a":{"x":2},"id":3}`},
		{&nested, `{"a":{"b":"t"}}`, "t||false|"},
		{&nested, `{"a":{"b":"t","c": { }}}`, `t||false|{"a":{"c":{}}}`},
		{&nested, `{"a.b":"t","a":5}`, `t||false|{"a":5}`},
	} {
		f, err := c.decoder.Decode([]byte(c.line))
		if got := fmt.Sprintf("%s|%s|%v|%s", f.Text, f.ID, f.HasID, f.Meta); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", c.line, got, err, c.want)
		}
	}
}

func TestErrors(t *testing.T) {
	nest := func(depth int) string {
		return `{"text":"","a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
	}
	decoder := jsonl.Decoder{TextKey: "text", IDKey: "id"}
	if _, err := decoder.Decode([]byte(nest(1000))); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	for line, want := range map[string]string{
		`{"text":`:                    "cut short",
		`{"text":"a"`:                 "cut short",
		`{"text":"a",}`:               "broken JSON at byte 12",
		`{"text":"a","n":nan}`:        "broken JSON at byte 18",
		`{"n":NaN,"m":-Infinity,}`:    "broken JSON at byte 23",
		`{"text":"a","n":NaNa}`:       "broken JSON at byte 20",
		`{"text":"a","n":NaN} x`:      "from byte 21",
		`{"text":NaN}`:                `"text" holds null`,
		`{"text":"a \ud83d b"}`:       "surrogate",
		`{"text":"a"}{"text":"b"}`:    "more follows the JSON object, from byte 13",
		`[{"text":"a"}]`:              "JSON, not JSON Lines",
		` {`:                          "JSON, not JSON Lines",
		`"text"`:                      "is a string, not a JSON object",
		`plain words`:                 "--input-format text",
		`{"text":null}`:               `"text" holds null, not a string`,
		`{"text":["a"]}`:              `"text" holds an array, not a string`,
		`{"text":"a","text":"b"}`:     `"text" occurs twice`,
		`{}`:                          "the record has no fields",
		`{"a":{"b":"x"},"c\n":["y"]}`: `no field "text"; the record has "a.b", "c\n"; name`,
		nest(1001):                    "nested more than 1000 deep",
		nest(1_000_000):               "nested more than 1000 deep",
	} {
		if _, err := decoder.Decode([]byte(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %.200v, want %q", line, err, want)
		}
	}
}

var stringOrNonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

func FuzzAgreesWithTheStandardLibrary(f *testing.F) {
	f.Add([]byte(`{"text":"NaN\"","n":[NaN,-Infinity]}`))
	f.Add([]byte(`{"id":1,"text":"a\u00e9","m":{"id":[1,{}]}}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		decoder := jsonl.Decoder{TextKey: "text", IDKey: "m.id"}
		fields, err := decoder.Decode(line)
		if err != nil {
			return
		}
		var record map[string]json.RawMessage
		var text string
		if !json.Valid(line) { // which is right only for Python's numbers
			line = stringOrNonFinite.ReplaceAllFunc(line, func(found []byte) []byte {
				if found[0] == '"' {
					return found
				}
				return []byte("null")
			})
		}
		if json.Unmarshal(line, &record) != nil || json.Unmarshal(record["text"], &text) != nil || text != string(fields.Text) || len(fields.Meta) > 0 && !json.Valid(fields.Meta) {
			t.Errorf("got the text %q and metadata %s", fields.Text, fields.Meta)
		}
	})
}
