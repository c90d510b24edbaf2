package vectors_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/corpuspack/corpuspack/vectors"
)

const catAndDog = `"cat"[1.5 2] "dog"[-3 0.25]`

func TestTextAsPeopleSaveIt(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("2 2\r\ncat 1.5 2\r\ndog -3 0.25\r\n")
	must(t, err)
	for _, text := range []string{
		"cat 1.5 2\ndog -3 0.25\n", "2 2\ncat 1.5 2\ndog -3 0.25", "cat 1.5 2 \r\ndog -3 0.25 \r\n", "2 2 \r\ncat 1.5 2 \r\ndog -3 0.25 \r\n",
		"\ufeffcat 1.5 2\ndog -3 0.25\n", "\ufeff2 2\ncat 1.5 2\ndog -3 0.25\n", utf16,
		"cat\t1.5\t2\ndog\t-3\t0.25\n", "2\t2\ncat\t1.5 2\ndog\t-3 0.25\n", "cat   1.5  2\ndog   -3   0.25\n",
		"\n2 2\n\ncat 1.5 2\n \ndog -3 0.25\n\n\r\n", "cat +15e-1 2.\ndog -3.0E+00 .25\n",
	} {
		if table, err := read(text); err != nil || show(table) != catAndDog {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestKeys(t *testing.T) {
	for text, want := range map[string]string{
		"cat 1.5 2\n. . . 3 4\na\u00a0b 5 6\n":                  `"cat"[1.5 2] ". . ."[3 4] "a\u00a0b"[5 6]`,
		"new york 1 2\ncat 3 4\n":                               `"new york"[1 2] "cat"[3 4]`,
		"route 66 0.5 1\ncat 3.5 4\n":                           `"route 66"[0.5 1] "cat"[3.5 4]`,
		"1 2\nroute 66 0.5 1\n":                                 `"route 66"[0.5 1]`,
		"web 2.0\t0.5 1\ncat\t3 4\n":                            `"web 2.0"[0.5 1] "cat"[3 4]`,
		"to infinity 0.5 1\ncat 3 4\n":                          `"to infinity"[0.5 1] "cat"[3 4]`,
		"1990 5\n1991 6\n":                                      `"1990"[5] "1991"[6]`,
		"1 2 3\n4 5 6\n":                                        `"1"[2 3] "4"[5 6]`,
		"2 2\n 1 2\n  3 4\n":                                    `""[1 2] " "[3 4]`,
		"a\rb nan -inf\n":                                       `"a\rb"[NaN -Inf]`,
		"2 1\né 1\n\xe9 2\n":                                    `"é"[1] "\xe9"[2]`,
		"2 2\nnew york " + floats(1, 2) + "cat " + floats(3, 4): `"new york"[1 2] "cat"[3 4]`,
	} {
		if table, err := read(text); err != nil {
			t.Errorf("%q: %v", text, err)
		} else if show(table) != want {
			t.Errorf("%q gives %s, want %s", text, show(table), want)
		}
	}
}

func floats(values ...float32) string {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return string(data)
}

func TestNarrowBinaryTablesKeepAnyValues(t *testing.T) {
	for width := 1; width < 10; width++ {
		table := randomTable(t, 5000, width)
		for _, key := range keysOf(table) {
			vector := slices.Clone(table.Get(key))
			vector[0] *= 1e5
			must(t, table.Set(key, vector))
		}
		if mustRead(t, written(t, table, vectors.Word2VecBinary)).Fingerprint() != table.Fingerprint() {
			t.Errorf("a table of width %d has changed", width)
		}
	}
}

func TestOddRowsAreReported(t *testing.T) {
	table := mustRead(t, "5 1\ncat 1\ncaf\xc3 2\ncat 3\ndog 4\ncat 5")
	want := vectors.Origin{
		Format: vectors.Word2Vec, Unterminated: true,
		Repeated: vectors.Instances{Count: 2, Row: 3, Key: "cat"}, NotUTF8: vectors.Instances{Count: 1, Row: 2, Key: "caf\xc3"},
	}
	if show(table) != `"cat"[1] "caf\xc3"[2] "dog"[4]` || table.Origin() != want || len(want.Warnings()) != 3 {
		t.Errorf("%s, %+v", show(table), table.Origin())
	}
}

func TestOptions(t *testing.T) {
	for _, c := range []struct {
		text    string
		options vectors.Options
		want    string
	}{
		{"2 1\n3 4\n", vectors.Options{Format: vectors.GloVe}, `"2"[1] "3"[4]`},
		{"web 2.0 0.5 1.5\n", vectors.Options{Width: 2}, `"web 2.0"[0.5 1.5]`},
		{"a b,1,2\n,,3,4\n", vectors.Options{Delimiter: ','}, `"a b"[1 2] ","[3 4]`},
		{"9 1\na 1\na 2\nb 3\nnot a row\n", vectors.Options{MaxRows: 2}, `"a"[1] "b"[3]`},
		{written(t, mustRead(t, "a 1\nb 2\n"), vectors.Native), vectors.Options{MaxRows: 1}, `"a"[1]`},
	} {
		table, err := vectors.Read(strings.NewReader(c.text), c.options)
		if must(t, err); show(table) != c.want {
			t.Errorf("%q gives %s, want %s", c.text, show(table), c.want)
		}
	}
	_, err := vectors.Read(strings.NewReader(floretText), vectors.Options{MaxRows: 2})
	wantError(t, err, "leave out --max-rows")
}

func TestFaultsHaveTheirRow(t *testing.T) {
	for text, want := range map[string][]string{
		"2 3\ncat 1 2 3\ndog 3 4":                                       {"row 2", "cut short", "promises 2 rows of 3 values, and it has 1"},
		"3 2\ncat 1 2\ndog 3 4\n":                                       {"row 3", "cut short", "promises 3 rows of 2 values, and it has 2"},
		"cat 1 2 3\ndog 3 4":                                            {"row 2", "cut short"},
		"2 300\ncat 0.1":                                                {"row 1", "this row's is 1"},
		"1 2\ncat 1 2\ndog 3 4\n":                                       {"row 2", "promises 1 rows", "more follows"},
		"2 3\ncat 1 2\ndog 3 4\n":                                       {"row 1 (line 2)", "this row's is 2", "header"},
		"2 2\ncat 0.1 0.2 0.3\ndog 3 4 5\n":                             {"row 1 (line 2)", "this row's is 3", "header"},
		"cat 1 2\n\ndog 3\nfox 4 5\n":                                   {"row 2 (line 3)", "this row's is 1"},
		"cat 1 2\ndog 3 4 5\nfox 4 5\n":                                 {"row 2", "this row's is 3", "put a tab"},
		"cat\t1.5\t2\ndog\t3\t4.5\t5\n":                                 {"row 2", "this row's is 3"},
		"cat 1 2\ndog 3 4x\nfox 4 5\n":                                  {"row 2", `"4x" is not a number`},
		"cat 1 2\ndog 1e39 4\n":                                         {"row 2", `"1e39" is not a number`},
		"cat 1 2\ndog 3 4 fox 5 6\n":                                    {"row 2", "two rows"},
		"a 0.1 0.2\nb 0.3 0.4c 0.5 0.6\n":                               {"row 2", "two rows"},
		"cat 0.1, 0.2\ndog 0.3, 0.4\n":                                  {"row 1", "more than white space"},
		"cat 0.1, 0.2, 0.3\n":                                           {"row 1", "more than white space"},
		"2 2\ncat 0 0.1 0.2\ndog 1 0.3 0.4\n":                           {"row 1", "more than their 2 values"},
		"a 0.1 0.2\nb 0.7 nan 0.1 0.2\n":                                {"row 2", "this row's is 4"},
		"a 0.1 N/A 0.3\nb 0.1 0.2 0.3\n":                                {"row 1", `"N/A" is not a number`},
		" cat 1 2\n dog 3 4\n":                                          {"indented"},
		"word\t0\t1\t2\na\t0.1\t0.2\t0.3\n":                             {"numbers the columns"},
		"Chapter 1\nIt was dark\nand stormy\n":                          {"not a vector table"},
		"version https://git-lfs.github.com/spec/v1\nsize 9\n":          {"git lfs pull"},
		"2 1\na " + floats(1.1, 2.2) + "\nb " + floats(3.3, 4.4) + "\n": {"row 2", "width of 1 is wrong"},
		"cat 1 2\rdog 3 4\r":                                            {"row 1", "CR alone"},
		"2 2\ncat 0,5 1,5\ndog 1,5 2,5\n":                               {"row 1", "a point for decimals"},
		"cat 0,5 1,5\n":                                                 {"not a vector table", "a point for decimals"},
		"":                                                              {"no vectors"},
		"0 300\n":                                                       {"no vectors"},
		"1 10001\ncat 1 2\n":                                            {"header", "from 1 to 10000"},
		"2 2\ncat " + floats(1, 2) + "dog 1234":                         {"row 2", "cut short"},
		"1 1\ncat " + floats(1, 2):                                      {"row 2", "more follows"},
		"2 1 3 2 1 0 < >\n0 1\n1 2\n":                                   {"header", "subwords"},
		"\x80\x04\x95 a pickle":                                         {"pickle"},
		"\x93NUMPY\x01\x00":                                             {"has no words"},
		"a 1\n" + strings.Repeat("b", 5<<20):                            {"row 2", "MB long"},
	} {
		_, err := read(text)
		wantError(t, err, want...)
	}
}

func TestALyingHeaderTakesLittleMemory(t *testing.T) {
	for _, text := range []string{
		"2000000000 10000\ncat " + strings.Repeat("1 ", 10_000) + "\n",
		"99999999999999999999999 10000\ncat " + floats(make([]float32, 10_000)...),
		"\xff\xff\x00\x00\x10\x27\x00\x00cat",
		fastTextModel(2_000_000_000),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := read(text)
		runtime.ReadMemStats(&after)
		if wantError(t, err, "row ", "cut short"); after.TotalAlloc-before.TotalAlloc > 4<<20 {
			t.Errorf("%.20q took %d bytes", text, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

// fastTextModel has the words a and b, n-grams of 3 characters, and a row for only one of its buckets.
func fastTextModel(buckets int32) string {
	var file bytes.Buffer
	for _, part := range []any{
		[]byte("\xBA\x16\x4F\x2F"), []int32{12, 2, 5, 5, 1, 5, 1, 2, 2, buckets, 3, 3, 100}, 1e-4, []int32{2, 2, 0}, []int64{9, -1},
		[]byte("a\x00"), int64(5), false, []byte("b\x00"), int64(4), false,
		false, []int64{2 + int64(buckets), 2}, []float32{1, 2, 3, 4, 5, 6}, false, []int64{2, 2}, make([]float32, 4),
	} {
		_ = binary.Write(&file, binary.LittleEndian, part)
	}
	return file.String()
}

func TestSubwords(t *testing.T) {
	// A word is the mean of its row and "<a>", and "abc" that of three n-grams.
	table := mustRead(t, fastTextModel(1))
	if got := fmt.Sprint(show(table), table.Get("abc")); got != `"a"[3 4] "b"[4 5][5 6]` {
		t.Error(got)
	}
	// With this seed "<a>" hashes to 2851496305 and 347028722. It occurs twice, beside "<a" and "a>".
	if got := mustRead(t, "5 1 3 3 2 2166136261 < >\n0 0\n1 1\n2 2\n3 3\n4 4\n").Get("a"); got[0] != (2851496305%5+347028722%5)/2 {
		t.Error(got)
	}
}

func TestManyChunksKeepTheirOrderAndLines(t *testing.T) {
	table := randomTable(t, 9000, 40)
	text := written(t, table, vectors.GloVe)
	if mustRead(t, text).Fingerprint() != table.Fingerprint() {
		t.Error("the table has changed")
	}
	_, err := read(strings.NewReplacer("\nw5000 ", "\n\nw5000 x", "\nw8000 ", "\nw8000 x").Replace(text))
	wantError(t, err, "row 5001 (line 5002)")
}

func TestEveryCutIsSeen(t *testing.T) {
	table := randomTable(t, 3, 4)
	files := []string{fastTextModel(1), gzipped(written(t, table, vectors.GloVe)), written(t, table, vectors.Native), strings.TrimSuffix(written(t, table, vectors.Word2VecBinary), "\n")}
	for _, file := range files {
		for size := range len(file) {
			if cut, err := read(file[:size]); err == nil && !cut.Origin().Unterminated {
				t.Errorf("%.12q, cut to %d bytes of %d, gives %s", file, size, len(file), show(cut))
			}
		}
	}
}

func gzipped(content string) string {
	var file strings.Builder
	w := gzip.NewWriter(&file)
	_, _ = io.WriteString(w, content)
	_ = w.Close()
	return file.String()
}

func zipped(t *testing.T, namesAndContents ...string) string {
	var file strings.Builder
	w := zip.NewWriter(&file)
	for i := 0; i < len(namesAndContents); i += 2 {
		member, err := w.Create(namesAndContents[i])
		must(t, err)
		_, _ = io.WriteString(member, namesAndContents[i+1])
	}
	must(t, w.Close())
	return writeFile(t, "a.zip", file.String())
}

func TestContainers(t *testing.T) {
	table := mustRead(t, "cat 1.5 2\ndog -3 0.25\n")
	encoder, err := zstd.NewWriter(nil)
	must(t, err)
	var paths, model []string
	for _, format := range []vectors.Format{vectors.Native, vectors.GloVe, vectors.Word2VecBinary, vectors.VecBin} {
		file := written(t, table, format)
		paths = append(paths, writeFile(t, "a", gzipped(file)), writeFile(t, "a", string(encoder.EncodeAll([]byte(file), nil))),
			zipped(t, "folder/", "", "folder/a", file, "__MACOSX/folder/._a", "junk"), zipped(t, "a", "junk", "b", file)+"/b")
	}
	vocab := save(t, table, vectors.SpaCy)
	for _, name := range []string{"vectors", "key2row", "strings.json"} {
		data, err := os.ReadFile(filepath.Join(vocab, name))
		must(t, err)
		model = append(model, "package/model-1.0/vocab/"+name, string(data))
	}
	for _, path := range append(paths, zipped(t, model...)) {
		if got := show(mustOpen(t, path)); got != catAndDog {
			t.Errorf("%s gives %s", path, got)
		}
	}
	_, err = vectors.Open(zipped(t, "50d.txt", "a 1", "100d.txt", "a 1"), vectors.Options{})
	wantError(t, err, "50d.txt, 100d.txt", "ARCHIVE.zip/50d.txt")
	_, err = vectors.Open(t.TempDir(), vectors.Options{})
	wantError(t, err, "not a spaCy model")
}

func FuzzRead(f *testing.F) {
	table := mustRead(f, "cat 1.5 2\n. . . -3 0.25\n")
	for _, format := range []vectors.Format{vectors.Native, vectors.GloVe, vectors.Word2Vec, vectors.Word2VecBinary, vectors.VecBin} {
		f.Add(written(f, table, format))
	}
	spaCyBytes, err := table.MarshalBinary()
	must(f, err)
	for _, seed := range []string{fastTextModel(1), floretText, string(spaCyBytes)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		table, err := read(file)
		if err != nil {
			if table = new(vectors.Table); table.UnmarshalBinary([]byte(file)) != nil {
				return
			}
		}
		_, _ = table.SimilarTo("cat", 2)
		if again := mustRead(t, written(t, table, vectors.Native)); show(again) != show(table) || fmt.Sprint(again.Get("cats")) != fmt.Sprint(table.Get("cats")) {
			t.Errorf("%s comes back as %s", show(table), show(again))
		}
	})
}

func TestFastTextVariants(t *testing.T) {
	const settingsEnd, outputFromEnd = 8 + 11*4, 1 + 2*8 + 4*4
	dense := fastTextModel(1)
	output := len(dense) - outputFromEnd
	input := output - (1 + 2*8 + 6*4)
	for name, model := range map[string]string{
		"qout":            dense[:output] + "\x01" + dense[output+1:],
		"an empty output": dense[:output] + strings.Repeat("\x00", 1+2*8),
	} {
		if table, err := read(model); err != nil || table.Fingerprint() != mustRead(t, dense).Fingerprint() {
			t.Errorf("with %s, the table has changed, or %v", name, err)
		}
	}
	_, err := read(dense[:input] + "\x01" + dense[input+1:])
	wantError(t, err, "is quantized")
	_, err = read(dense[:settingsEnd] + "\x02\x00\x00\x00\x02\x00\x00\x00" + dense[settingsEnd:])
	wantError(t, err, "this is floret's .bin model")
}
