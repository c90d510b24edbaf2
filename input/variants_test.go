package input_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/corpuspack/corpuspack/input"
)

var cleanRows = []row{
	{"1", "Café au lait, s’il vous plaît; merci", "u1"},
	{"b", "She said \"no\"\n\nand | left\tC:\\", "u2"},
	{"003", " padded ", "u3"},
	{"4", "", "u4"},
	{"5", `"]},{["`, "u5"},
}

func checkClean(t *testing.T, variant string, options input.Options, name, content string) {
	t.Helper()
	got, account, err := readFile(t, options, name, content)
	if want := recordsOf(cleanRows); err != nil || !slices.Equal(got, want) || account.Replaced+account.PassedOver > 0 {
		t.Errorf("%s, as %s: got %q, %+v, %v", variant, name, got, account, err)
	}
}

// asSaved checks a text with each line ending and encoding.
func asSaved(t *testing.T, variant, name, text string) {
	t.Helper()
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	for way, saved := range map[string]string{
		"plain": text, "CRLF": crlf, "CR": strings.ReplaceAll(text, "\n", "\r"), "no final newline": strings.TrimSuffix(crlf, "\r\n"), "BOM": "\ufeff" + text,
		"UTF-16LE": encoded(crlf, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)), "UTF-16BE": encoded(text, unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
	} {
		checkClean(t, variant+", "+way, input.Options{}, name, saved)
	}
	checkClean(t, variant+", unmarked UTF-16", input.Options{Encoding: "utf-16le"}, name, encoded(text, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)))
	checkClean(t, variant+", a mark against the option", input.Options{Encoding: "latin-1"}, name, "\ufeff"+text)
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	for _, separator := range ",;\t|" {
		clean := asCSV(cleanRows, separator)
		header, body, _ := strings.Cut(clean, "\n")
		empty := strings.Repeat(string(separator), 2) + "\n"
		asSaved(t, string(separator), "a.csv", clean)
		checkClean(t, "windows-1252", input.Options{Encoding: "cp1252"}, "a.csv", encoded(clean, charmap.Windows1252))
		checkClean(t, "CR after rows and LF in cells", input.Options{}, "a.csv", regexp.MustCompile(`(url|u\d)\n`).ReplaceAllString(clean, "$1\r"))
		for variant, saved := range map[string]string{
			"a title":         "Survey of text, 2024\n\n" + clean,
			"a padded title":  "Survey" + empty + empty + clean,
			"a title of Text": "Text\n" + clean,
			"Excel's hint":    "sep=" + string(separator) + "\n" + clean,
			"empty rows":      "\n" + header + "\n\n" + empty + body + empty + "\n",
			"capitals":        strings.ToUpper(header) + "\n" + body,
			"a quoted header": `"Id"` + string(separator) + `"Text"` + string(separator) + "\"Url\"\n" + body,
			"an empty column": header + string(separator) + "\n" + body,
			"joined files":    asCSV(cleanRows[:2], separator) + "\ufeff" + asCSV(cleanRows[2:], separator),
		} {
			for _, name := range []string{"a.csv", "a.TSV", "a"} {
				checkClean(t, fmt.Sprintf("%s with %q", variant, separator), input.Options{}, name, saved)
			}
		}
	}
}

func TestALoneColumnTakesWholeLines(t *testing.T) {
	got, _, err := readFile(t, input.Options{}, "a.csv", "Text\nsome, text, here\n\"a\nb\"\nthe end; at last\n")
	if want := "[{a.csv:2 some, text, here } {a.csv:3 a\nb } {a.csv:5 the end; at last }]"; fmt.Sprint(got) != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestACRInALongFirstLineEndsNothing(t *testing.T) {
	first := "a\rb" + strings.Repeat("c", 5000)
	if got, _, err := readFile(t, input.Options{DocPer: input.PerLine}, "a.txt", first+"\nd\n"); err != nil || len(got) != 2 || got[0].Text != first {
		t.Errorf("got %.20q, %v", got, err)
	}
}

func TestACellMayHoldANUL(t *testing.T) {
	rows := []row{{"1", "padded\x00", "u"}}
	if got, _, err := readFile(t, input.Options{}, "a.csv", asCSV(rows, ',')); err != nil || !slices.Equal(got, recordsOf(rows)) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestATableIsKnownThoughTheSampleEndsInACell(t *testing.T) {
	rows := []row{{"1", strings.Repeat("a line\n", 1000), "u"}}
	if got, _, err := readFile(t, input.Options{}, "a", asCSV(rows, ',')); err != nil || !slices.Equal(got, recordsOf(rows)) {
		t.Errorf("got %.50q, %v", got, err)
	}
}

func TestJSONAsPeopleSaveIt(t *testing.T) {
	lines := asJSONL(cleanRows)
	for variant, saved := range map[string]string{
		"lines":            lines,
		"indented":         asJSON(cleanRows),
		"on one line":      "[" + strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",") + "]",
		"joined arrays":    asJSON(cleanRows[:2]) + "\n[]\n" + asJSON(cleanRows[2:]),
		"indented objects": strings.ReplaceAll(strings.Trim(asJSON(cleanRows), "[]"), "},\n", "}\n"),
	} {
		for _, name := range []string{"a.json", "a.jsonl", "a"} {
			asSaved(t, variant, name, saved)
		}
		checkClean(t, variant+" among legacy files", input.Options{Encoding: "latin1"}, "a.json", saved)
	}
}

func TestPythonsNumbersAreNull(t *testing.T) {
	const first, second = `{"score": NaN, "text": "NaN", "m": [{"a": Infinity}, -Infinity]}`, `{"text": "b"}`
	for _, content := range []string{first + "\n" + second, "[" + first + "," + second + "]", "[\n " + first + ",\n " + second + "\n]"} {
		for _, name := range []string{"a.json", "a.jsonl", "a"} {
			got, _, err := readFile(t, input.Options{}, name, content)
			if err != nil || len(got) != 2 || got[0].Text != "NaN" || got[0].Meta != `{"score":null,"m":[{"a":null},null]}` {
				t.Errorf("%q as %s: got %q, %v", content, name, got, err)
			}
		}
	}
	got, _, err := readFile(t, input.Options{}, "a.jsonl", `{"score": NaN, "tokens": ["a", "b"]}`)
	if want := `[{a.jsonl:1 a b  {"score":null}}]`; fmt.Sprint(got) != want || err != nil {
		t.Errorf("with tokens: got %q, %v", got, err)
	}
}

func TestJoinedFilesMayEachHaveAMark(t *testing.T) {
	checkClean(t, "lines", input.Options{}, "a.jsonl", "\ufeff"+asJSONL(cleanRows[:2])+"\ufeff"+asJSONL(cleanRows[2:]))
}

func TestEveryFormatInEveryWrapping(t *testing.T) {
	for _, s := range savers {
		clean := s.save(cleanRows)
		one, two := clean[:len(clean)/2], clean[len(clean)/2:]
		for name, saved := range map[string]string{
			s.name: clean, "unnamed": clean, "misnamed.txt": clean,
			s.name + ".gz": gzipped(one) + gzipped(two), s.name + ".zst": inZstd(one) + inZstd(two), s.name + ".xz": inXZ(one) + inXZ(two),
			"b.tar":    tarred("./d/", "", "./d/1"+s.name, s.save(cleanRows[:2]), "./d/2"+s.name+".gz", gzipped(s.save(cleanRows[2:]))),
			"b.tgz":    gzipped(tarred(s.name, s.save(cleanRows[:2]))) + gzipped(tarred(s.name, s.save(cleanRows[2:]))),
			"b.zip":    zipped("d/", "", "d/1"+s.name, s.save(cleanRows[:2]), "d/2"+s.name, s.save(cleanRows[2:])),
			"b.zip.gz": gzipped(zipped(s.name, clean)),
		} {
			checkClean(t, s.name, input.Options{}, name, saved)
		}
	}
}

func TestStraysArePassedOverAndCounted(t *testing.T) {
	const picture = "\x89PNG\r\n\x1a\n\x00\x00"
	members := []string{"a.txt", "a", "d/._a.txt", "x", "__MACOSX/a.txt", "x", "logo.png", picture, "d/b.jsonl", `{"text":"b"}`}
	inFolder(t, map[string]string{
		"in/.hidden.txt": "x", "in/a.tar": tarred(members...), "in/b.zip": zipped(members...),
		"in/c.txt": "c", "in/logo.png": picture, "in/paper.pdf": "%PDF-1.7\n", "in/report.docx": zipped("word/document.xml", "<x/>"),
	})
	got, account, err := readInputs(t, input.Options{}, "in", "in/c.txt", "in/../in/a.tar")
	const want = "[{in/a.tar/a.txt a } {in/a.tar/d/b.jsonl:1 b } {in/b.zip/a.txt a } {in/b.zip/d/b.jsonl:1 b } {in/c.txt c }]"
	if fmt.Sprint(got) != want || account.PassedOver != 9 || account.FirstPassedOver != "in/a.tar/d/._a.txt" || err != nil {
		t.Errorf("got %v, %+v, %v", got, account, err)
	}
}

func TestWhatIsAmbiguousIsRefusedWithItsRemedy(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"a.csv", encoded(asCSV(cleanRows, ','), charmap.Windows1252), "--encoding"},
		{"a.txt", "caf\xe9", "--encoding"},
		{"a.csv", "t\x00e\x00x\x00t\x00\n\x00", "--encoding utf-16le"},
		{"a.csv", "id,body\n1,a\n", "--text-key"},
		{"a.csv", "id,text\n1,one, two\n", "put quotes around"},
		{"a.csv", "id,text\n1,\"one\n2,two\n", "--no-quotes"},
		{"a.tsv", "id\ttext\n1\t\"one\n2\ttwo\"\n", "--no-quotes"},
		{"a.csv", "text,text\na,b\n", "two columns"},
		{"a.json", `{"data":[{"text":"a"}]}`, "--text-key"},
		{"a.warc", "WARC/1.0\r\nWARC-Type: response\r\nContent-Length: 0\r\n\r\n", "WET files"},
		{"a.parquet", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
		{"a.zip", "<html>Not found</html>", "download"},
		{"a.tar", tarred("b", tarred("c", tarred("d", tarred("e", "text")))), "nested more than 3 deep"},
	} {
		if got, _, err := readFile(t, input.Options{}, c.name, c.content); err == nil || !strings.Contains(err.Error(), c.want) || !strings.HasPrefix(err.Error(), c.name) {
			t.Errorf("%.50q: got %q, %v, want %s", c.content, got, err, c.want)
		}
	}
	got, _, err := readFile(t, input.Options{NoQuotes: true}, "a.tsv", "id\ttext\n1\t\"one\n2\ttwo\"\n")
	if fmt.Sprint(got) != `[{1 "one } {2 two" }]` || err != nil {
		t.Errorf("without quotes: got %q, %v", got, err)
	}
}

func TestBadBytesAreRefusedOrReplacedAndCounted(t *testing.T) {
	bad := []row{{"1", "a \xff b \xfe", "u"}}
	for name, content := range map[string]string{
		"a.txt": bad[0].Text, "a.csv": asCSV(bad, ','), "a.wet": asWET(bad), "a.parquet": asParquet(bad),
		"bytes.jsonl": "{\"text\":\"a \xff b \xfe\"}", "halves.jsonl": `{"text":"a \ud83d b \uDE00","m":"\ud83d\ude00 \\ud83d"}`,
		"both.json": "[{\"text\":\"a \xff b \\ud83d\"}]", "utf16.txt": "\xff\xfea\x00 \x00\x3d\xd8 \x00b\x00 \x00x",
	} {
		if _, _, err := readFile(t, input.Options{}, name, content); err == nil || !strings.Contains(err.Error(), "--invalid replace") {
			t.Errorf("%s: got %v", name, err)
		}
		got, account, err := readFile(t, input.Options{ReplaceInvalid: true}, name, content)
		if err != nil || len(got) != 1 || got[0].Text != "a \ufffd b \ufffd" || account.Replaced != 2 {
			t.Errorf("%s: got %q, %+v, %v", name, got, account, err)
		}
	}
}
