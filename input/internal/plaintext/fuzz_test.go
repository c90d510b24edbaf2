package plaintext_test

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/input/internal/plaintext"
	"github.com/corpuspack/corpuspack/input/internal/record"
)

// split is the plain way to cut a text. It gives each record after its line, or only that if it is too long.
func split(text string, unit plaintext.Unit, limit int) (records []string) {
	add := func(line int, text string) {
		if len(text) > limit {
			text = ""
		}
		records = append(records, fmt.Sprint(line, ":", text))
	}
	if text = strings.ReplaceAll(text, "\r\n", "\n"); unit == plaintext.File {
		add(1, text)
		return records
	}
	var open []string
	for i, line := range strings.Split(text+"\n", "\n") {
		switch blank := strings.Trim(line, " \t") == ""; {
		case !blank && unit == plaintext.Line:
			add(i+1, line)
		case !blank:
			open = append(open, line)
		case open != nil:
			add(i+1-len(open), strings.Join(open, "\n"))
			open = nil
		}
	}
	return records
}

func FuzzScannerAgreesWithSplitting(f *testing.F) {
	f.Add("\n one \r\ntwo\rstill two, and longer than the buffer\n \t\r\n\nthree\r", uint8(8))
	f.Add("a\nb\nc\nd\ne\nf\r\ng\r\r\nh\n \r\n\r\n\r\r\n\n\ni\n", uint8(40))
	f.Fuzz(func(t *testing.T, text string, limit uint8) {
		if slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool { return len(line) > int(limit) && strings.Trim(line, " \t\r") == "" }) {
			return // a line is refused before it is known to be blank
		}
		for _, unit := range []plaintext.Unit{plaintext.File, plaintext.Line, plaintext.Paragraph} {
			scanner := plaintext.NewScanner(bufio.NewReaderSize(strings.NewReader(text), 16), unit, record.Place{Line: 1}, int(limit))
			var got []string
			for data, at, err := scanner.Next(); err == nil || errors.Is(err, record.ErrTooLong); data, at, err = scanner.Next() {
				got = append(got, fmt.Sprintf("%d:%s", at.Line, data))
			}
			if want := split(text, unit, int(limit)); !slices.Equal(got, want) {
				t.Fatalf("unit %d: got %q, want %q", unit, got, want)
			}
		}
	})
}
