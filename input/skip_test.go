package input_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
)

func manyRows(count int) (rows []row) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range count {
		rows = append(rows, row{fmt.Sprint(i), fmt.Sprintf("%x,\n%x,%x", random.Uint64(), random.Uint64(), random.Uint64()), "u"})
	}
	return rows
}

func TestEachBadRecordIsOneSkip(t *testing.T) {
	const limit = 300
	lines := strings.Repeat("looks,like,\"a\" row\n", limit)
	for fault, c := range map[string]struct{ text, want string }{
		"a bad byte":               {"caf\xe9", "--invalid replace"},
		"a long line":              {strings.Repeat("x", limit+1), "--max-doc-size"},
		"many lines":               {lines, "--max-doc-size"},
		"a long first line":        {strings.Repeat("x", limit+1) + "\n" + lines, "--max-doc-size"},
		"a line over a buffer":     {strings.Repeat(`x"`, 100_000) + "\n" + lines, "--max-doc-size"},
		"a long line in the midst": {"a\n" + strings.Repeat(`x"`, 100_000) + "\n" + lines, "--max-doc-size"},
	} {
		for _, s := range savers {
			rows := manyRows(6)
			want := recordsOf([]row{rows[1], rows[2], rows[4]})
			rows[0].Text, rows[3].Text, rows[5].Text = c.text, c.text, c.text
			content := strings.ReplaceAll(s.save(rows), `\ufffd`, "\xe9\xe9\xe9\xe9\xe9\xe9") // encoding/json mends bad bytes
			if s.name == "a.zip" && fault == "a bad byte" {
				continue
			}
			if _, _, err := readFile(t, input.Options{MaxDocSize: limit}, s.name, content); !input.IsDataError(err) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s in %s: got %v", fault, s.name, err)
			}
			got, account, err := readInputs(t, input.Options{MaxDocSize: limit, SkipErrors: true}, s.name)
			if err != nil || !slices.Equal(got, want) || len(account.Skips) != 3 || slices.ContainsFunc(account.Skips, lostTheRest) {
				t.Errorf("%s in %s: got %.40q, %d skips, %v", fault, s.name, got, len(account.Skips), err)
			}
		}
	}
}

// The other sentences of its document must neither stand as a whole document, nor join the one before.
func TestALongSentenceSkipsItsWholeDocument(t *testing.T) {
	word := func(number int, form string) string {
		return fmt.Sprintf("%d\t%s\t_\t_\t_\t_\t_\t_\t_\t_\n", number, form)
	}
	sentence := func(form string) string { return word(1, form) + "\n" }
	for _, limit := range []int{300, 5 << 20} { // a buffer keeps a large record in several steps
		manyWords := strings.Repeat(word(1, "x"), limit/10) + "\n"
		for _, long := range []string{manyWords, sentence(strings.Repeat("x", limit))} {
			const newdoc = "# newdoc\n"
			for _, c := range []struct {
				content string
				line    int64
			}{
				{sentence("a") + long + sentence("z"), 3},
				{newdoc + sentence("a") + newdoc + long + sentence("b") + newdoc + sentence("z"), 4},
				{newdoc + sentence("a") + newdoc + sentence("b") + long + long + sentence("c") + newdoc + sentence("z"), 4},
				{newdoc + long + sentence("b") + newdoc + sentence("a") + newdoc + sentence("z"), 1},
			} {
				got, account, err := readFile(t, input.Options{MaxDocSize: int64(limit), SkipErrors: true}, "a.conllu", c.content)
				var texts []string
				for _, record := range got {
					texts = append(texts, strings.TrimSpace(record.Text))
				}
				if err != nil || !slices.Equal(texts, []string{"a", "z"}) || len(account.Skips) != 1 || account.Skips[0].Line != c.line {
					t.Errorf("%.80q: got %.40q, the skips %v, and %v", c.content, texts, account.Skips, err)
				}
			}
		}
	}
}

func lostTheRest(skip document.Skip) bool { return skip.RestOfFile }

func TestSkipsNameTheirPlace(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"a.jsonl", "{\"text\":\"a\"}\n\n{\"text\":\n{\"text\":\"b\"}", "a.jsonl line 3 record 0 byte 14"},
		{"a.jsonl", "{\"text\":\n {\"text\":\"a\"}\n{\"text\":\"b\"}", "a.jsonl line 1 record 0 byte 0"},
		{"a.json", "[{\"text\":\"a\"},\nnull,{\"text\":\"b\"}]", "a.json line 2 record 2 byte 15"},
		{"a.csv", "id,text\n1,a\n2,x,y\n3,b", "a.csv line 3 record 0 byte 12"},
		{"a.csv", "id,text\n1,\"open\n2,a\n3,b", "a.csv line 2 record 0 byte 8"},
		{"a.csv", "id,text\n1,\"open\n2,a\n3,\"b\"", "a.csv line 2 record 0 byte 8"},
		{"a.tar", tarred("1.txt", "a", "2.txt", "\xff", "3.txt", "b"), "a.tar/2.txt line 1 record 0 byte 0"},
	} {
		got, account, err := readFile(t, input.Options{SkipErrors: true}, c.name, c.content)
		if err != nil || len(got) != 2 || got[0].Text != "a" || got[1].Text != "b" || len(account.Skips) != 1 {
			t.Errorf("%q: got %q, %+v, %v", c.content, got, account, err)
		} else if s := account.Skips[0]; fmt.Sprint(s.File, " line ", s.Line, " record ", s.Record, " byte ", s.Byte) != c.want {
			t.Errorf("%q: got %#v, want %s", c.content, s, c.want)
		}
	}
}

func TestABrokenFileNeverLooksWhole(t *testing.T) {
	rows := manyRows(100)
	whole := recordsOf(rows)
	check := func(name, content, cause string, least int) {
		t.Helper()
		if _, _, err := readFile(t, input.Options{}, name, content); !input.IsDataError(err) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s of %d bytes: got %v, want %s", name, len(content), err, cause)
		}
		got, account, err := readInputs(t, input.Options{SkipErrors: true}, name)
		if err != nil || len(got) < least || !slices.Equal(got, whole[:len(got)]) || len(account.Skips) == 0 || !lostTheRest(account.Skips[0]) {
			t.Errorf("%s of %d bytes: got %d documents, %+v, %v", name, len(content), len(got), account, err)
		}
	}
	for _, s := range savers {
		clean, least := s.save(rows), 40
		if s.name == "a.parquet" || s.name == "a.zip" {
			least = 0 // their index is at the end
		}
		packed := []byte(gzipped(clean))
		for shift := range 20 {
			check(s.name+".gz", string(packed[:len(packed)*6/10+3*shift]), "gzip data is cut short", least)
		}
		packed[len(packed)-6] ^= 1
		check(s.name+".gz", string(packed), "gzip data is damaged", least)
		if s.name != "a.jsonl" && s.name != "a.csv" { // in which a cut is one bad record
			check(s.name, clean[:len(clean)*6/10], "cut short", least)
		}
	}
}

func TestAQuoteThatIsNeverClosed(t *testing.T) {
	lines := "id,text\n1,a\n2,\"open" + strings.Repeat("\n", 600_000)
	got, account, err := readFile(t, input.Options{SkipErrors: true}, "a.csv", lines+"3,b")
	if len(got) != 2 || got[1].ID != "3" || err != nil || len(account.Skips) != 1 || lostTheRest(account.Skips[0]) {
		t.Errorf("within the limit: got %q, %+v, %v", got, account, err)
	}
	for rest, want := range map[string]string{"3,b": "the rest of the file is in this row", `3,"b"`: "the rows up to line 600003 are lost"} {
		got, account, err = readFile(t, input.Options{MaxDocSize: 100, SkipErrors: true}, "a.csv", lines+rest)
		if len(got) != 1 || err != nil || len(account.Skips) != 2 || !strings.Contains(account.Skips[0].Cause, "quote may not be closed") || !strings.Contains(account.Skips[1].Cause, want) {
			t.Errorf("beyond the limit: got %q, %+v, %v", got, account, err)
		}
	}
	if got, _, err := readFile(t, input.Options{}, "a.csv", lines+`"`); err != nil || len(got) != 2 || len(got[1].Text) != 600_004 {
		t.Errorf("once it is closed, got %d documents and %v", len(got), err)
	}
}

// Each of these lines opens a quote that runs to the end, so following each would take 20 billion steps.
func TestRowsThatAreReadAgainAreReadOnce(t *testing.T) {
	const rows = 200_000
	got, account, err := readFile(t, input.Options{SkipErrors: true}, "a.csv", "id,text\n"+strings.Repeat("a\",\"b\n", rows)+"1,a\n")
	if len(got) != 1 || len(account.Skips) != rows || err != nil {
		t.Errorf("got %q, %d skips, %v", got, len(account.Skips), err)
	}
}

func TestARecordWithoutAnEndIsRefusedWithinItsLimit(t *testing.T) {
	const limit = 24 << 20
	for name, c := range map[string]struct{ start, filler string }{
		"empty lines.csv":    {"id,text\n1,\"", "\n"},
		"doubled quotes.csv": {"id,text\n1,\"", "\"\"\r\n"},
		"string.json":        {`[{"text":"`, "\n"},
		"array.json":         {`[{"a":[`, "1,"},
		"line.jsonl":         {`{"text":"`, "a"},
		"paragraph.txt":      {"", "a\n"},
		"length.wet":         {"WARC/1.0\r\nWARC-Type: conversion\r\nContent-Length: 25000000\r\n\r\n", "a"},
	} {
		inFolder(t, map[string]string{name: c.start + strings.Repeat(c.filler, (limit+1<<20)/len(c.filler))})
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := readInputs(t, input.Options{MaxDocSize: limit, DocPer: input.PerParagraph}, name)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; !input.IsDataError(err) || allocated > 5*limit/2 {
			t.Errorf("%s: got %v, and allocated %d bytes in all", name, err, allocated)
		}
	}
}

func TestAFaultInOneRecordLosesOnlyThat(t *testing.T) {
	rows := []row{{"1", "first", "u1"}, {"2", "two\nlines", "u2"}, {"3", "third", "u3"}, {"4", "fourth", "u4"}}
	const length = "Content-Length: 9\r\n"
	files := map[string]string{"a.wet": asWET(rows), "a.json": asJSON(rows), "lines.json": "[\n" + strings.ReplaceAll(strings.TrimSpace(asJSONL(rows)), "\n", ",\n") + "\n]"}
	for _, c := range []struct{ name, sound, broken, want string }{
		{"a.wet", "u2", "u\x012", "control byte 0x01"},
		{"a.wet", "u2", "u\r2", "control byte 0x0D"},
		{"a.wet", "u2", "u\n2", "not a name and a value"},
		{"a.wet", "conversion\r\nWARC-Target-URI: u2", "response\r\nWARC-Target-URI: u2", `WARC-Type is "response"`},
		{"a.wet", "1.0\r\nWARC-Type: conversion\r\nWARC-Target-URI: u2", "", "no whole header"},
		{"a.wet", "\r\n" + length + "\r\ntwo\nlines\r\n\r\n", "", "no whole header"},
		{"a.wet", "\nlines\r\n\r\n", "", "does not end there"},
		{"a.wet", length, "", "no number of bytes"},
		{"a.wet", length, "Content-Length: 3\r\n", "does not end there"},
		{"a.wet", length, "Content-Length: 11\r\n", "does not end there"},
		{"a.wet", length, "Content-Length: 150\r\n", "does not end there"},
		{"a.wet", length, "Content-Length: 9000\r\n", "does not end there"},
		{"a.wet", length, "Content-Length: 9000000000\r\n", "Content-Length is 9000000000"},
		{"a.json", `two`, `tw"o`, "not closed"},
		{"a.json", `"u2"`, `["u2"`, "not closed"},
		{"a.json", "\"u2\"\n  }", `"u2"`, "not closed"},
		{"lines.json", `lines","url":"u2"},`, "", "not closed"},
	} {
		content := strings.Replace(files[c.name], c.sound, c.broken, 1)
		if _, _, err := readFile(t, input.Options{}, c.name, content); !input.IsDataError(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q for %q: got %v, want %s", c.broken, c.sound, err, c.want)
		}
		got, account, err := readInputs(t, input.Options{SkipErrors: true}, c.name)
		if want := recordsOf([]row{rows[0], rows[2], rows[3]}); err != nil || !slices.Equal(got, want) || len(account.Skips) != 1 || lostTheRest(account.Skips[0]) {
			t.Errorf("%q for %q: got %q, %v, %v", c.broken, c.sound, got, account.Skips, err)
		}
	}
	for _, between := range []string{"}", "},,", "}},", "}, // a note"} {
		got, account, err := readFile(t, input.Options{SkipErrors: true}, "a.json", strings.Replace(files["a.json"], "},", between, 1))
		if err != nil || !slices.Equal(got, recordsOf(rows)) || len(account.Skips) == 0 {
			t.Errorf("%q between records: got %q, %v, %v", between, got, account.Skips, err)
		}
	}
	got, account, err := readFile(t, input.Options{SkipErrors: true}, "a.jsonl", `{"tokens":["a"],"text":"\ud83d"}`+"\n"+asJSONL(rows))
	if err != nil || !slices.Equal(got, recordsOf(rows)) || len(account.Skips) != 1 {
		t.Errorf("after a first record with tokens and a bad text: got %q, %v, %v", got, account.Skips, err)
	}
	got, account, err = readFile(t, input.Options{SkipErrors: true}, "a.jsonl", `{"tokens":["a",`+"\n"+`{"tokens":["b"]}`)
	if err != nil || len(got) != 1 || len(account.Skips) != 1 {
		t.Errorf("after a broken first record of tokens: got %q, %v, %v", got, account.Skips, err)
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	deep := `{"text":"a","m":` + strings.Repeat("[", 1_000_000) + strings.Repeat("]", 1_000_000) + "}"
	for name, content := range map[string]string{"a.jsonl": deep + "\n" + `{"text":"b"}`, "a.json": "[" + deep + `,{"text":"b"}]`} {
		if _, _, err := readFile(t, input.Options{}, name, content); err == nil || !strings.Contains(err.Error(), "nested more than 1000 deep") {
			t.Errorf("%s: got %v", name, err)
		}
		if got, account, err := readInputs(t, input.Options{SkipErrors: true}, name); err != nil || len(got) != 1 || got[0].Text != "b" || len(account.Skips) != 1 {
			t.Errorf("%s: got %q, %+v, %v", name, got, account, err)
		}
	}
}

func TestLimitCountsDocumentsAndReadsNoFurther(t *testing.T) {
	rows := manyRows(document.BatchDocs + 10)
	inFolder(t, map[string]string{"a.jsonl": asJSONL(rows[:3]), "b.csv": asCSV(rows[3:], ',') + "a,bad,row,here\n", "c.gz": "\x1f\x8b", "0.jsonl": "{\"text\":\n"})
	for _, limit := range []int{1, 3, 4, document.BatchDocs, len(rows)} {
		for skip, inputs := range map[bool][]string{false: {"a.jsonl", "b.csv", "c.gz"}, true: {"."}} {
			if got := mustRead(t, mustPlan(t, input.Options{Limit: int64(limit), SkipErrors: skip}, inputs...)); !slices.Equal(got, recordsOf(rows[:limit])) {
				t.Errorf("a limit of %d gives %d documents", limit, len(got))
			}
		}
	}
}
