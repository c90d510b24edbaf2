package vectors_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/vectors"
)

var oddKeys = []string{
	"", " ", "  ", "\n", "\n\n", "\t", " \n", "\n ", "\r\n", "a ", " a", "a  b", "a b", "a abc", "new york", "a\nb", "\na", "a\n", "a b\tc", "a 1",
	"a é", "au caf\xe9", "a \x1bb", ". . .", "a" + strings.Repeat(" long phrase", 40),
}

// binaryTable writes keys as they are. gensim ends a record with nothing, and the C tool with a line break.
func binaryTable(keys []string, rows [][]float32, ending string) (file, shown string) {
	var records strings.Builder
	var shownRows []string
	for i, key := range keys {
		records.WriteString(key + " " + floats(rows[i]...) + ending)
		shownRows = append(shownRows, fmt.Sprintf("%q%v", key, rows[i]))
	}
	return fmt.Sprintf("%d %d\n%s", len(keys), len(rows[0]), &records), strings.Join(shownRows, " ")
}

func randomRows(random *rand.Rand, count, width int, scale float64) [][]float32 {
	rows := make([][]float32, count)
	for i := range rows {
		for range width {
			rows[i] = append(rows[i], float32(scale*random.NormFloat64()))
		}
	}
	return rows
}

func TestASpaceIsAKeyOfABinaryTable(t *testing.T) {
	for _, rows := range [][][]float32{{{1}, {2}, {3}}, {{1, 2}, {3, 4}, {5, 6}}, {{0.1, 0.2}, {0.3, 0.4}, {0.5, 0.6}}, {{1, 0, 0}, {0, 0, 0}, {0, 0, 1}}} {
		file, want := binaryTable([]string{"the", " ", "cat"}, rows, "")
		if table := mustRead(t, file); show(table) != want || table.Origin().Spaced != (vectors.Instances{Count: 1, Row: 2, Key: " "}) {
			t.Errorf("got %s and %v, want %s", show(table), table.Origin().Spaced, want)
		}
	}
}

func TestOddKeysOfABinaryTableAreReadOrRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, width := range []int{3, 4, 8, 12, 50} {
		for _, odd := range oddKeys {
			for place := range 6 {
				keys := slices.Insert([]string{"the", "cat"}, place%3, odd)
				file, want := binaryTable(keys, randomRows(random, len(keys), width, 0.3), strings.Repeat("\n", place/3))
				table, err := read(file)
				if err != nil && width >= 8 {
					t.Errorf("%q at width %d: %v", keys, width, err)
				} else if err == nil && show(table) != want {
					t.Errorf("%q at width %d gives %q", keys, width, keysOf(table))
				}
			}
		}
	}
}

func TestValuesAreNotTakenForTheRestOfAKey(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, pattern := range []string{"w%d", "%d", "caf\xe9%d"} {
		keys := make([]string, 1000)
		for i := range keys {
			keys[i] = fmt.Sprintf(pattern, i)
		}
		for _, width := range []int{1, 2, 3, 5, 16} {
			for _, scale := range []float64{1e-20, 0.01, 1, 1e7} {
				file, want := binaryTable(keys, randomRows(random, len(keys), width, scale), "")
				if table, err := read(file); err != nil || show(table) != want {
					t.Errorf("keys like %q, width %d, scale %g: the table has changed, or %v", pattern, width, scale, err)
				}
			}
		}
	}
}

func TestWhiteSpaceAroundAKeyInText(t *testing.T) {
	for text, want := range map[string]string{
		"3 2\nthe 1 2\n\n 3 4\ncat 5 6\n":     `"the"[1 2] "\n"[3 4] "cat"[5 6]`,
		"the 1 2\n \n\n  3 4\ncat 5 6\n":      `"the"[1 2] " \n\n "[3 4] "cat"[5 6]`,
		"3 2\na  1 2\na 3 4\ncat 5 6\n":       `"a "[1 2] "a"[3 4] "cat"[5 6]`,
		"3 2\na   1 2\nox  3 4\ncat 5 6\n":    `"a"[1 2] "ox"[3 4] "cat"[5 6]`,
		"3 2\na  1  2\nox -3 -4\ncat -5 -6\n": `"a"[1 2] "ox"[-3 -4] "cat"[-5 -6]`,
	} {
		if table := mustRead(t, text); show(table) != want {
			t.Errorf("%q gives %s, want %s", text, show(table), want)
		}
	}
	// Rows are parsed in chunks, and a chunk may end at any line.
	const rows = 60_000
	for padding := range 5 {
		table := mustRead(t, strings.Repeat("a", padding)+"a 1\n"+strings.Repeat("\n 12\n", rows))
		if got := keysOf(table); len(got) != 2 || got[1] != "\n" || table.Origin().Spaced.Count != rows {
			t.Errorf("got the keys %q, and %v", got, table.Origin().Spaced)
		}
	}
}

func writtenAndRead(t *testing.T, table *vectors.Table, format vectors.Format) (got *vectors.Table, notes []string) {
	if format == vectors.SpaCy {
		data, err := table.MarshalBinary()
		got = new(vectors.Table)
		must(t, err, got.UnmarshalBinary(data))
		return got, nil
	}
	var file strings.Builder
	notes, err := table.Write(&file, format)
	must(t, err)
	return mustRead(t, file.String()), notes
}

func TestAWrittenKeyComesBackOrIsReported(t *testing.T) {
	for _, format := range vectors.Writable() {
		for _, odd := range append([]string{"\ufeffa", "a\r", "a\x00b"}, oddKeys...) {
			for place := range 3 {
				keys := slices.Insert([]string{"the", "cat"}, place, odd)
				table, err := vectors.Zeros(nil, 3)
				for i, key := range keys {
					must(t, err, table.Set(key, []float32{0.1, float32(i), -0.7}))
				}
				got, notes := writtenAndRead(t, table, format)
				isReported := len(notes) > 0 && !slices.Contains(keysOf(got), odd) && slices.Equal(got.Get("cat"), table.Get("cat"))
				keepsOnlyItsID := format == vectors.SpaCy && !utf8.ValidString(odd) && slices.Equal(got.Get(odd), table.Get(odd))
				if show(got) != show(table) && !isReported && !keepsOnlyItsID {
					t.Errorf("%s: %s comes back as %s, with the notes %q", format, show(table), show(got), notes)
				}
			}
		}
	}
}
