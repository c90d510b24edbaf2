package csv

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/input/internal/record"
)

// readRows gives nil for a bad row, and leaves out empty lines, as encoding/csv does.
func readRows(t *testing.T, text string, limit int) (rows [][]string) {
	t.Helper()
	r := Options{Limit: limit}.rows(bufio.NewReaderSize(strings.NewReader(text), 16), ',', record.Place{Line: 1})
	for range 2*len(text) + 1 {
		switch cells, at, err := r.next(); {
		case errors.As(err, &record.Bad{}):
			rows = append(rows, nil)
		case err != nil:
			if !errors.Is(err, io.EOF) {
				rows = append(rows, nil)
			}
			return rows
		case text[at.Byte] != '\n' && !strings.HasPrefix(text[at.Byte:], "\r\n"):
			var row []string
			for _, cell := range cells {
				row = append(row, string(cell))
			}
			rows = append(rows, row)
		}
	}
	t.Fatal("the rows do not end")
	return nil
}

func FuzzRowsAgreeWithEncodingCSV(f *testing.F) {
	f.Add("a,b\r\n\"c\"\"\r\n,d\",\n\n\"\",e", uint8(4))
	f.Add("a,\"a long line, which opens a cell\nb,c\n\"\"\",\"d\ne\"\nf,g\n", uint8(6))
	f.Add("a,\"b\nc,d", uint8(1))
	f.Fuzz(func(t *testing.T, text string, limit uint8) {
		whole, limited := readRows(t, text, len(text)), readRows(t, text, int(limit))
		reference := csv.NewReader(strings.NewReader(text))
		reference.FieldsPerRecord = -1
		want, err := reference.ReadAll()
		if err != nil || strings.HasSuffix(text, "\r") { // which encoding/csv drops
			return
		}
		if !slices.EqualFunc(whole, want, slices.Equal) {
			t.Fatalf("got %q, want %q", whole, want)
		}
		if !slices.EqualFunc(limited, want, func(got, want []string) bool { return got == nil || slices.Equal(got, want) }) {
			t.Fatalf("with a limit, got %q, want those that fit of %q", limited, want)
		}
	})
}

// asSpark writes a cell as Spark does: in quotes if it is empty or needs them, and only then with escapes.
func asSpark(cell string, separator byte) string {
	if cell != "" && !strings.ContainsAny(cell, "\"\r\n"+string(separator)) {
		return cell
	}
	return `"` + strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace(cell) + `"`
}

func FuzzSparksCellsComeBackOrAreRefused(f *testing.F) {
	f.Add(`She said "no" twice`, `C:\dir\`, false)
	f.Add(`She said "no" twice`, "a, b\\", true)
	f.Add("He said \"\nx,y", `\"`, false)
	f.Add(`5",6`, "", false)
	f.Fuzz(func(t *testing.T, first, second string, tabs bool) {
		separator := byte(',')
		if tabs {
			separator = '\t'
		}
		if strings.Contains(first+second, "\r") || len(first+second) > 500 {
			return // CRLF becomes LF, and only so much is looked at
		}
		file, want := "id"+string(separator)+"text\n", []string{}
		for _, text := range []string{first, second} {
			file += "1" + string(separator) + asSpark(text, separator) + "\n"
			want = append(want, string(record.AppendString([]byte(`{"id":"1","text":`), text))+"}")
		}
		read := func(escape string) (got []string, _ error) {
			rows, err := NewScanner(bufio.NewReader(strings.NewReader(file)), record.Place{Line: 1}, Options{TextKey: "text", IDKey: "id", QuoteEscape: escape, Limit: len(file)})
			for err == nil {
				var row []byte
				if row, _, err = rows.Next(); err == nil {
					got = append(got, string(row))
				}
			}
			return got, err
		}
		if got, err := read(Backslash); !slices.Equal(got, want) || !errors.Is(err, io.EOF) {
			t.Fatalf("%q gives %q and %v", file, got, err)
		}
		if got, err := read(""); strings.Contains(first+second, `"`) && !strings.Contains(err.Error(), "--quote-escape") {
			t.Fatalf("without the option, %q gives %q and %v", file, got, err)
		}
	})
}
