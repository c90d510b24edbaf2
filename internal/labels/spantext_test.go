package labels

import (
	"fmt"
	"strings"
	"testing"
)

func readOneSpan(r Record, start, end int, more, others string) error {
	r.Fields = fmt.Sprintf(`{"k":[{"start":%d,"end":%d,"label":"GPE"%s}]%s}`, start, end, more, others)
	_, err := Options{EntsKey: "k"}.Read(r)
	return err
}

func checkFault(t *testing.T, name string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want %q", name, err, want)
	}
}

func TestASpanThatDisagreesWithItsTextNamesTheCause(t *testing.T) {
	for _, c := range []struct {
		text       string
		start, end int
		own, want  string
	}{
		{"😀😀😀😀😀 Oslo Rome now", 11, 15, "Oslo", `give "Rome", and its "text" is "Oslo"; the offsets seem to count UTF-16 code units, as JavaScript does; count`},
		{"😀😀😀😀😀 Oslo", 11, 15, "Oslo", "UTF-16"},
		{"中中 Oslo Rome", 7, 11, "Oslo", "seem to count UTF-8 bytes; count"},
		{"in Oslo now", 3, 6, "Oslo", "seem to have an inclusive end; count"},
		{"in X now", 3, 3, "X", "inclusive end"},
		{"in Oslo now", 4, 8, "Oslo", "count from 1, or count a byte order mark"},
		{"in Oslo now", 4, 7, "Oslo", "count from 1 and have an inclusive end"},
		{"a\nb\nOslo Rome", 6, 10, "Oslo", "CRLF as two"},
		{"a\r\nb\r\nOslo Rome", 4, 8, "Oslo", "CRLF as one"},
		{"e\u0301e\u0301 Oslo", 3, 7, "Oslo", "NFC"},
		{"Cafe\u0301 Oslo", 0, 4, "Café", "NFC"},
		{"한 Oslo Rome", 4, 8, "Oslo", "NFD"},
		{"\ufeffin Oslo", 3, 7, "Oslo", "leave out the byte order mark"},
		{"   in Oslo", 3, 7, "Oslo", "leave out the white space"},
		{"Oslo Rome now", 5, 9, "Oslo", "starts at 0, so the text may have been stripped"},
		{"\ufffd Oslo Rome", 4, 8, "Oslo", "starts at 2, after a U+FFFD, which --invalid replace"},
		{"in Rome", 3, 7, "Oslo", "nowhere in the text"},
		{"apple Apple", 0, 5, "Apple", "starts at 6"},

		{"😀😀 Oslo", 3, 7, "Oslo", ""},
		{"in Oslo\nnow", 3, 8, "Oslo", ""},
		{"New\nYork", 0, 8, `New\nYork`, ""},
		{"Cafe\u0301", 0, 5, "Café", ""},
	} {
		checkFault(t, c.text, readOneSpan(Record{Text: c.text}, c.start, c.end, fmt.Sprintf(`,"text":%q`, c.own), ""), c.want)
	}
}

func TestOtherNamesForASpansText(t *testing.T) {
	r := Record{Text: "😀😀😀😀😀 Oslo Rome GPE"}
	for _, name := range []string{"span_text", "mention", "surface", "quote", "word", "value", "entity"} {
		own := fmt.Sprintf(`,%q:"Oslo"`, name)
		checkFault(t, name, readOneSpan(r, 11, 15, own, ""), "UTF-16")
		checkFault(t, name, readOneSpan(r, 6, 10, own, ""), "")
	}
	for _, rewritten := range []string{`"word":"oslo"`, `"word":"▁Oslo"`, `"word":"[UNK]"`, `"value":"Christiania"`, `"value":7`, `"entity":"GPE"`, `"text":null`} {
		checkFault(t, rewritten, readOneSpan(r, 6, 10, ","+rewritten, ""), "")
	}
}

func TestARightSpanMayHaveAnotherText(t *testing.T) {
	for _, c := range []struct {
		text       string
		start, end int
		own, want  string
	}{
		{"Paris is big. The capital is old.", 14, 25, `"entity":"Paris"`, ""},
		{"Bob wrote a paper", 0, 3, `"entity":"PER"`, ""},
		{"two beds for 12 nights", 0, 3, `"value":"2"`, ""},
		{"Oslo, or oslo", 0, 4, `"text":"oslo"`, ""},

		{"Oslo Rome", 5, 9, `"value":"Oslo"`, "starts at 0"},
		{"😀😀去北京上海吧", 5, 7, `"word":"北京"`, "UTF-16"},
	} {
		checkFault(t, c.own, readOneSpan(Record{Text: c.text}, c.start, c.end, ","+c.own, ""), c.want)
	}
}

func TestASpanIsCheckedAgainstItsTokens(t *testing.T) {
	const placed = `,"tokens":[{"text":"😀😀😀😀😀","start":0,"end":5},{"text":"Oslo","start":6,"end":10},{"text":"Rome","start":11,"end":15}]`
	const inUTF16 = `,"tokens":[{"text":"😀😀😀😀😀","start":0,"end":10},{"text":"Oslo","start":11,"end":15},{"text":"Rome","start":16,"end":20}]`
	const plain = `,"tokens":["😀😀😀😀😀","Oslo","Rome"]`
	for _, c := range []struct {
		tokens               string
		start, end, from, to int
		want                 string
	}{
		{placed, 6, 10, 1, 1, ""},
		{placed, 6, 15, 1, 3, ""},
		{placed, 7, 9, 1, 1, ""},
		{plain, 6, 10, 1, 1, ""},
		{"", 6, 10, 7, 7, ""},
		{placed, 11, 15, 1, 1, `give "Oslo" to "Oslo", at [6, 10]`},
		{placed, 6, 15, 1, 1, `give "Oslo" to "Oslo"`},
		{placed, 6, 10, 5, 5, "the record has 3 tokens"},
		{inUTF16, 11, 15, 1, 1, "UTF-16"},
		{plain, 11, 15, 1, 1, "UTF-16"},
	} {
		more := fmt.Sprintf(`,"token_start":%d,"token_end":%d`, c.from, c.to)
		checkFault(t, fmt.Sprint(c), readOneSpan(Record{Text: "😀😀😀😀😀 Oslo Rome"}, c.start, c.end, more, c.tokens), c.want)
	}
}

func TestASpanAfterAShortenedTextNeedsItsOwn(t *testing.T) {
	r := Record{Text: "Rome \ufffd Oslo", Shortened: true}
	checkFault(t, "before", readOneSpan(r, 0, 4, "", ""), "")
	checkFault(t, "after", readOneSpan(r, 7, 11, "", ""), "may have moved")
	checkFault(t, "with its text", readOneSpan(r, 7, 11, `,"text":"Oslo"`, ""), "")
}
