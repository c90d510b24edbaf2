package input_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/input"
)

func TestRowsAsWideAsTheHeaderAreNotTitles(t *testing.T) {
	for _, separator := range []string{"\t", ",", ";", "|"} {
		for _, table := range []string{
			"ham,See you\nspam,Win\nham,Text\nham,On my way\n",
			"ham,See you\n\nspam,Win\n\nham,Text\nham,On my way\n",
			"1,See you,\n,Win,x\n3,text,x\n4,On my way,x\n",
			"ham,\"See\nyou\"\nspam,\"Win\" it\nham,Text\nham,On my way\n",
			"ham,See you\nspam,Win\nham,Text,more\nham,On my way\n",
			"See you\nWin\nText\nOn my way\n",
		} {
			table = strings.ReplaceAll(table, ",", separator)
			if _, _, err := readFile(t, input.Options{}, "a.tsv", table); err == nil || !strings.Contains(err.Error(), "line 1: the row is as wide as the header") {
				t.Errorf("%q: got %v", table, err)
			}
			got, account, err := readInputs(t, input.Options{SkipErrors: true}, "a.tsv")
			if err != nil || len(got) != 1 || len(account.Skips) != 2 {
				t.Errorf("%q: got %q, %v, %v", table, got, account.Skips, err)
			}
		}
	}
}

func TestOneShortRowDoesNotMakeATitleBad(t *testing.T) {
	got, _, err := readFile(t, input.Options{}, "a.csv", "Exported by Bob, Jan 5\nid,text,note\n1,a,x\n2,b\n3,c,y\n")
	if texts(got) != "a b c" || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

// sparkTable is what Spark 4.0 writes for sparkTexts.
const sparkTable = `id,text,k
0,"She said \"no\" twice",z
1,C:\dir,z
2,"C:\\dir, x",z
3,"a, end\\",z
4,end\,z
5,"a\\\"b",z
6,"",z
7,"two
lines\\
x",z
8,"\"",z
`

var sparkTexts = []string{`She said "no" twice`, `C:\dir`, `C:\dir, x`, `a, end\`, `end\`, `a\"b`, "", "two\nlines\\\nx", `"`}

func readTexts(t *testing.T, escape, table string) (texts []string, _ error) {
	t.Helper()
	records, _, err := readFile(t, input.Options{QuoteEscape: escape}, "a.csv", table)
	for _, r := range records {
		texts = append(texts, r.Text)
	}
	return texts, err
}

func TestQuotesEscapedByBackslashes(t *testing.T) {
	if got, err := readTexts(t, "backslash", sparkTable+`9,"a\nb\t",z`); err != nil || !slices.Equal(got, append(sparkTexts, `a\nb\t`)) {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := readTexts(t, "backslash", "id\ttext\tk\n1\t\"\t\n\t\"\tz\n"); err != nil || !slices.Equal(got, []string{"\t\n\t"}) {
		t.Errorf("where two lines look like whole rows: got %q, %v", got, err)
	}
	// Most of these also have a reading with doubled quotes.
	for _, table := range []string{
		sparkTable,
		"id\ttext\n1\t\"She said \\\"no\\\" twice\"\n",
		"id,text,k\n1,\"5\\\", 6\",\n",
		"id,text\n1,\"He said \\\"\nthis, and that\"\n",
		"id,text\n1,\"size 5\\\"\"\n2,plain\n3,\",x\"\n",
		"text\n\"say \\\"\"",
	} {
		if got, err := readTexts(t, "", table); err == nil || !strings.Contains(err.Error(), "line 2: a quote in a cell seems to be escaped") {
			t.Errorf("%q: got %q, %v", table, got, err)
		}
	}
	for _, table := range []string{"id,text\n1,\"a \"\"b\"\"\"\n", "id\ttext\n1\t\"a \"\"b\"\"\"\n"} {
		if got, err := readTexts(t, "backslash", table); err == nil || !strings.Contains(err.Error(), "leave out --quote-escape") {
			t.Errorf("%q: got %q, %v", table, got, err)
		}
	}
}

func TestABackslashBeforeADoubledQuoteIsText(t *testing.T) {
	rows := []row{{"1", `in, C:\`, "u"}, {"2", `{"a": "say \"no\""}`, "u"}, {"3", `\"`, "u"}, {"4", `a, \\`, "u"}, {"5", `last, \`, "u"}}
	if got, _, err := readFile(t, input.Options{}, "a.csv", asCSV(rows, ',')); err != nil || !slices.Equal(got, recordsOf(rows)) {
		t.Errorf("got %q, %v", got, err)
	}
	got, err := readTexts(t, "double", "id,text\n1,\"a\\\"\n2,5\"\n")
	if fmt.Sprint(got) != `[a\ 5"]` || err != nil {
		t.Errorf("where both readings fit: got %q, %v", got, err)
	}
}
