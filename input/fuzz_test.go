package input_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/klauspost/compress/snappy"
	"github.com/pierrec/lz4/v4"

	"github.com/corpuspack/corpuspack/input"
)

// refusesTable matches the errors of an archive that skipping does not pass over.
var refusesTable = regexp.MustCompile(`table, whose files|which files were committed|later members change`)

// FuzzAnyFile holds that a file either reads whole or has its loss in the account, and gives only valid text.
func FuzzAnyFile(f *testing.F) {
	names := []string{"a", "a.txt", "a.csv", "a.json", "a.jsonl", "a.conllu", "a.conll"}
	for _, s := range savers {
		f.Add(s.save(cleanRows[:2]), uint8(0))
	}
	f.Add("Title\n\nID; Text\n1; \"a\"\n2; b\n", uint8(2))
	f.Add("\xff\xfea\x00\r\x00b\x00", uint8(1))
	f.Add(gzipped(`{"tokens":["a"],"spaces":[false]}`), uint8(4))
	f.Add("# newdoc\n1\ta\ta\tX\tX\t_\t0\troot\t_\t_\n\n", uint8(5))
	f.Add("-DOCSTART- O\n\n# c\na N B-X\nb N L-X\n\nc|O d|I-X\n", uint8(6))
	f.Add("Sentence #,Word,Tag\n1,a,B-X\n,\",\",O\n2,b,O\n", uint8(2))
	f.Add("<doc id=\"1\" url=\"u\" title=\"T\">\nT\n\na\n</doc>\n", uint8(0))
	f.Add(`{"classes":["X"],"annotations":[["a",{"entities":[]}],["b",[]]]}`, uint8(3))
	for _, content := range []string{
		inXZ("a"), inZstd("a"), packed(lz4.NewWriter), packed(snappy.NewBufferedWriter), fromHex(zipWithBzip2),
		asV7(tarred("a", "b"), 0), zipped("k=1/a.jsonl", `{"text":"a","k":2}`, "k=%41/_SUCCESS", ""),
	} {
		f.Add(content, uint8(0))
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, content string, name uint8) {
		path := filepath.Join(folder, names[int(name)%len(names)])
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		defer func() { _ = os.Remove(path) }() // overwriting would wait for the disk
		options := input.Options{MaxDocSize: 200, SplitSize: 4096, ReplaceInvalid: name >= 128}
		if int(name)%len(names) == 1 {
			options.DocPer = input.PerLine
		}
		strict, _, fault := readInputs(t, options, path)
		options.SkipErrors = true
		lenient, account, err := readInputs(t, options, path)
		if err != nil && fault != nil && !input.IsDataError(err) && refusesTable.MatchString(err.Error()) {
			return
		}
		if err != nil || (fault != nil) != (len(account.Skips) > 0) || fault == nil && !slices.Equal(strict, lenient) {
			t.Fatalf("got %q and %v; with skipping, %q, %+v and %v", strict, fault, lenient, account, err)
		}
		for _, r := range lenient {
			if !utf8.ValidString(r.ID+" "+r.Text+" "+r.Meta) || r.Meta != "" && !json.Valid([]byte(r.Meta)) {
				t.Fatalf("got %q", r)
			}
		}
	})
}
