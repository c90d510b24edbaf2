package input_test

import (
	"bytes"
	"compress/gzip"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
)

// inFolder makes a new folder of files the working one.
func inFolder(t testing.TB, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func mustPlan(t testing.TB, options input.Options, inputs ...string) *input.Plan {
	t.Helper()
	plan, err := input.NewPlan(t.Context(), inputs, options)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// sent returns a value as another process would receive it.
func sent[T any](t *testing.T, value T) (received T) {
	t.Helper()
	var wire bytes.Buffer
	if err := errors.Join(gob.NewEncoder(&wire).Encode(value), gob.NewDecoder(&wire).Decode(&received)); err != nil {
		t.Fatal(err)
	}
	return received
}

// readSplits reads as a job on a cluster does, and checks the batches' positions on the way.
func readSplits(t *testing.T, plan *input.Plan) (records []document.Record, err error) {
	t.Helper()
	var surveys []input.Survey
	for _, split := range slices.Backward(plan.Splits) {
		if split.NeedsSurvey() {
			survey, err := sent(t, split).Survey(t.Context())
			if err != nil {
				return nil, err
			}
			surveys = append(surveys, sent(t, survey))
		}
	}
	splits, err := sent(t, plan).Align(surveys)
	for _, split := range splits {
		var last document.Position
		for block, err := range sent(t, split).Blocks(t.Context()) {
			var batch *document.Batch
			if err == nil {
				batch, err = block.Batch()
			}
			if err != nil {
				return records, err
			}
			if at := batch.Position; last.Last || at.Split != split.Number || at.Sequence != last.Sequence+1 || batch.Len() > document.BatchDocs {
				t.Fatalf("a batch of %d documents at %v follows %v", batch.Len(), at, last)
			}
			last = batch.Position
			for doc := range batch.Docs() {
				records = append(records, doc.Record())
			}
		}
		if !last.Last {
			t.Fatalf("%v has no last batch", split)
		}
	}
	return records, err
}

func mustRead(t *testing.T, plan *input.Plan) []document.Record {
	t.Helper()
	records, err := readSplits(t, plan)
	if err != nil {
		t.Fatal(err)
	}
	return records
}

func TestCuttingAnywhereChangesNothing(t *testing.T) {
	inFolder(t, map[string]string{
		"a.txt":   "\ufeffone\r\n\r\n\ufefftwo é\r\nmore\r\n \t\r\n\r\n\r \n\r\r\na line that is longer than several ranges\r\n\nlast",
		"a.jsonl": "\ufeff{\"text\":\"a\"}\r\n\r\n{\"text\":\"b\\nc\",\"id\":2}\r\n{\"text\":\"d\"}",
		"b.csv":   "id,text\r\n1,\"a\r\n2,b\"\r\n\r\n3,c", // which has to be read whole
	})
	for per, count := range map[input.DocPer]int{input.PerLine: 12, input.PerParagraph: 9} {
		want := mustRead(t, mustPlan(t, input.Options{DocPer: per}, "."))
		if len(want) != count {
			t.Fatalf("by %s: got %q", per, want)
		}
		for size := range int64(50) {
			plan := mustPlan(t, input.Options{DocPer: per, SplitSize: size + 1}, ".")
			if got := mustRead(t, plan); !slices.Equal(got, want) || len(plan.Splits) < 4 {
				t.Fatalf("by %s in %d splits: got %q, want %q", per, len(plan.Splits), got, want)
			}
		}
	}
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	utf16 := func(text string, order unicode.Endianness) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	for _, clean := range []string{"One é😀\ntwo\n\nthree\n", `{"text":"é","n":1}` + "\n" + `{"text":"b"}` + "\n"} {
		for _, per := range []input.DocPer{input.PerFile, input.PerLine, input.PerParagraph} {
			read := func(content string) []document.Record {
				inFolder(t, map[string]string{"data": content})
				return mustRead(t, mustPlan(t, input.Options{DocPer: per, SplitSize: 8}, "data"))
			}
			want := read(clean)
			for name, saved := range map[string]string{
				"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"), "a byte order mark": "\ufeff" + clean,
				"UTF-16LE": utf16(clean, unicode.LittleEndian), "UTF-16BE in gzip": gzipped(utf16(clean, unicode.BigEndian)),
				"two gzip members": gzipped(clean[:5]) + gzipped(clean[5:]),
			} {
				if got := read(saved); !slices.Equal(got, want) {
					t.Errorf("%s, by %s: got %q, want %q", name, per, got, want)
				}
			}
		}
	}
}

func TestNamesOrderAndWarnings(t *testing.T) {
	inFolder(t, map[string]string{
		"data/jan/a.jsonl": `{"text":"1"}`, "data/jan/b/c.txt": "2", "data/jan/b-c.txt": "3", "data/jan/.DS_Store": "",
		"data/jan/out/manifest.json": "", "old/jan/b-c.txt": "4", "odd/[x].txt": "5",
	})
	for _, c := range []struct{ inputs, ids, warning string }{
		{"data/jan/", "jan/a.jsonl:1 jan/b/c.txt jan/b-c.txt", "hidden files and folders are not read: data/jan/.DS_Store"},
		{"data/jan/b/c.txt odd/[x].txt", "c.txt [x].txt", ""},
		{"data/**/*.txt", "data/jan/b/c.txt data/jan/b-c.txt", ""},
		{"data/jan/*", "jan/a.jsonl:1 jan/b/c.txt jan/b-c.txt", ""},
		{"old/**/*", "old/jan/b-c.txt", ""},
		{"old/**", "old/jan/b-c.txt", ""},
		{"old old/jan/../jan/b-c.txt", "old/jan/b-c.txt", "is read once"},
		{"data/jan/b-c.txt old/jan/b-c.txt", "b-c.txt b-c.txt", "are both named b-c.txt"},
	} {
		plan := mustPlan(t, input.Options{Exclude: "data/jan/out"}, strings.Fields(c.inputs)...)
		var ids []string
		for _, record := range mustRead(t, plan) {
			ids = append(ids, record.ID)
		}
		warnings := filepath.ToSlash(strings.Join(plan.Warnings, "\n"))
		if strings.Join(ids, " ") != c.ids || !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%s: got %v and %q", c.inputs, ids, warnings)
		}
	}
}

func TestAPlanSaysWhetherItReachedTheExcludedFolder(t *testing.T) {
	inFolder(t, map[string]string{"g/a/old.txt": "1", "g/b/new.txt": "2", "g/b/new.csv": "text\n3"})
	for pattern, want := range map[string]bool{"g": true, "g/*": true, "g/**/*.txt": true, "g/b": false, "g/*/*.csv": false} {
		plan := mustPlan(t, input.Options{Exclude: "g/a"}, pattern)
		beyond, err := plan.Beyond(t.Context(), &dataset.Manifest{})
		if err != nil {
			t.Fatal(err)
		}
		for i, derived := range []*input.Plan{plan, beyond, plan.Whole(), plan.Unfinished(), sent(t, plan)} {
			if derived.ReachesExcluded != want {
				t.Errorf("%s: plan %d has %v", pattern, i, derived.ReachesExcluded)
			}
		}
	}
}

func TestLinksAreFollowedOnce(t *testing.T) {
	inFolder(t, map[string]string{"in/a.txt": "a", "elsewhere/b.txt": "b"})
	if err := errors.Join(os.Symlink("../elsewhere", "in/linked"), os.Symlink(".", "in/loop")); err != nil {
		t.Skip("this system makes no links:", err)
	}
	if got := fmt.Sprint(mustRead(t, mustPlan(t, input.Options{}, "in"))); got != "[{in/a.txt a } {in/linked/b.txt b }]" {
		t.Errorf("got %s", got)
	}
	_ = os.Symlink("nowhere", "in/broken")
	if _, err := input.NewPlan(t.Context(), []string{"in"}, input.Options{}); err == nil || !strings.Contains(err.Error(), "broken link") {
		t.Errorf("got %v", err)
	}
}

func TestSmallFilesShareSplitsAndBatches(t *testing.T) {
	files := map[string]string{"z.txt": strings.Repeat("line\n", 3*document.BatchDocs)}
	for i := range 30 {
		files[fmt.Sprintf("%02d.txt", i)] = strings.Repeat("x", 9999)
	}
	inFolder(t, files)
	plan := mustPlan(t, input.Options{DocPer: input.PerLine, SplitSize: 100_000}, ".")
	if records := mustRead(t, plan); len(plan.Splits) != 4 || len(records) != 30+3*document.BatchDocs {
		t.Errorf("%d records in %d splits", len(records), len(plan.Splits))
	}
}

func TestErrorsNameFileAndPlace(t *testing.T) {
	good := strings.Repeat(`{"text":"fine"}`+"\n", 50)
	zipped := gzipped(good)
	for _, c := range []struct{ name, content, want string }{
		{"a.jsonl", good + "{\"text\":\n" + good, "a.jsonl: line 51: the JSON is cut short"},
		{"a.jsonl", good + "{\"text\":\"caf\xe9\"}", "a.jsonl: line 51: byte 13 of the line (0xE9) is not valid UTF-8"},
		{"a.jsonl", "title\n" + good, "a.jsonl: line 1: broken JSON"},
		{"a.txt", "one\r\ntwo\r\n\xffthree", "a.txt: line 3: byte 1 of the line (0xFF)"},
		{"a.gz", zipped[:len(zipped)-3], "a.gz: line 51: the gzip data is cut short"},
		{"a.gz", gzipped("{\"text\":1}\n" + good)[:40], "a.gz: line 1: "},
		{"a.gz", zipped[:5], "a.gz: line 1: the gzip data is cut short"},
		{"a.json", "[\n {\"text\": \"a\"},\n {\"text\": 1}\n]", "a.json: record 2, at line 3: the field \"text\" holds a number"},
		{"a.jsonl", good + "[\n {\"text\": \"a\"}\n]", "a.jsonl: line 51: this looks like JSON, not JSON Lines"},
		{"a.jsonl.gz", "", "a.jsonl.gz: the compressed file is empty or cut short"},
		{"a.zst", "(\xb5", "a.zst: the compressed file is empty or cut short"},
		{"a.gz", zipped + "and other bytes", "a.gz: line 51: the gzip data is damaged here, or other bytes follow it"},
		{"a", "\xfd7zXZ\x00", "a: line 1: the xz data is cut short"},
		{"a.txt", "\xff\xfea\x00\n\x00b", "a.txt: line 2: the text is cut or broken"},
		{"a.txt", "\xff\xfe\x3d\xd8a\x00", "a.txt: line 1: the text is cut or broken"},
		{"a.CSV.gz", gzipped("id,body\n"), `a.CSV.gz: no row near the top names a column "text", and the likeliest header is ["id" "body"]`},
		{"a.txt", "n\x00o\x00", "a.txt: the file is binary, or is UTF-16 without a byte order mark"},
	} {
		inFolder(t, map[string]string{c.name: c.content})
		for _, size := range []int64{0, 100} {
			var bad *input.Error
			if _, err := readSplits(t, mustPlan(t, input.Options{SplitSize: size}, c.name)); !errors.As(err, &bad) || !strings.HasPrefix(err.Error(), c.want) {
				t.Errorf("got %v, want %s", err, c.want)
			}
		}
	}
}

func TestKeysThatShardsIgnoreAreWarnedOf(t *testing.T) {
	const shards = "../testdata/golden/v1"
	records := filepath.Join(t.TempDir(), "a.jsonl")
	if err := os.WriteFile(records, []byte(`{"body":"a"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		options input.Options
		inputs  []string
		want    bool
	}{
		{input.Options{}, []string{shards}, false},
		{input.Options{TextKey: "body"}, []string{shards}, true},
		{input.Options{TextKeys: []string{"text", "body"}}, []string{shards}, true},
		{input.Options{IDKey: "url"}, []string{shards}, true},
		{input.Options{TextKey: "body"}, []string{shards, records}, false},
	} {
		plan := mustPlan(t, c.options, c.inputs...)
		if warned := strings.Contains(fmt.Sprint(plan.Warnings), "no effect on shards"); warned != c.want {
			t.Errorf("%q with %+v: got %q", c.inputs, c.options, plan.Warnings)
		}
	}
}

func TestAPlanResumesOnlyItsOwnJob(t *testing.T) {
	inFolder(t, map[string]string{"a.txt": "a"})
	begun, err := dataset.Begin(t.Context(), "out", dataset.Job{})
	if err != nil {
		t.Fatal(err)
	}
	if err := mustPlan(t, input.Options{}, "a.txt").Resume(t.Context(), begun); err == nil || !strings.Contains(err.Error(), "the plan's inputs") {
		t.Errorf("got %v", err)
	}
}

func TestSampleIsBoundedAndSpread(t *testing.T) {
	var text strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&text, "%09d\n", i)
	}
	inFolder(t, map[string]string{"a.txt": text.String()})
	plan := mustPlan(t, input.Options{DocPer: input.PerLine, SplitSize: 2000}, "a.txt")
	sample := mustRead(t, plan.Sample(50_000))
	if n := len(sample); n < 4900 || n > 5200 || sample[0].Text > "000001000" || sample[n-1].Text < "000099000" {
		t.Errorf("%d lines, from %s to %s", n, sample[0].Text, sample[n-1].Text)
	}
	small := mustPlan(t, input.Options{DocPer: input.PerLine, SplitSize: 300_000}, "a.txt")
	if all := mustRead(t, small.Sample(2_000_000)); len(all) != 100_000 {
		t.Errorf("a sample with room for everything has %d lines", len(all))
	}
}
