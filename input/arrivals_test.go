package input_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input"
)

func TestWhichArrivalsAreTaken(t *testing.T) {
	const text, tolerant = "{\"text\": \"a\"}\n", true
	written := time.Unix(1700000000, 0)
	had := &dataset.Manifest{Inputs: []dataset.Input{{Name: "a.jsonl", Bytes: int64(len(text)), Modified: written}}}
	begun := &dataset.Manifest{Inputs: append([]dataset.Input{{Name: "0.jsonl", Modified: written}}, had.Inputs...)}
	type example struct {
		files         map[string]string
		tolerant      bool
		stored, begun *dataset.Manifest
		taken, said   string
	}
	var halves []example
	for _, s := range savers {
		if s.name != "a.jsonl" && s.name != "a.csv" { // half of which may be whole
			whole := s.save(manyRows(50))
			halves = append(halves, example{files: map[string]string{s.name: whole[:len(whole)/2]}, said: "ends in the middle"})
		}
	}
	for _, name := range []string{"v1/part-00000000-00000.spacy", "v1-pack/part-00000000-00000.pack"} {
		whole, err := os.ReadFile("../testdata/golden/" + name)
		if err != nil {
			t.Fatal(err)
		}
		halves = append(halves, example{files: map[string]string{filepath.Base(name): string(whole[:len(whole)/2])}, said: "ends in the middle"})
	}
	for _, c := range append(halves, []example{
		{files: map[string]string{"a.jsonl.gz": gzipped(text)[:20]}, said: "ends in the middle"},
		{files: map[string]string{"a.csv": "cut short,opens a quote\n1,2\n"}, taken: "a.csv"},
		{files: map[string]string{"a.jsonl": text, "sub/a.jsonl": text}, stored: had, taken: "sub/a.jsonl"},
		{files: map[string]string{"b.jsonl": text}, stored: had, said: "the size and time of a.jsonl"},
		{files: map[string]string{"batch.tmp/a.jsonl": text, "b.jsonl.part": text}, said: "named as unfinished"},
		{files: map[string]string{"a.txt": "caf\xe9 au lait", "b.jsonl": text + `{"title": ""}`}, tolerant: tolerant, taken: "a.txt b.jsonl"},
		{files: map[string]string{"a.txt": "caf\xc3"}, tolerant: tolerant, said: "ends in the middle"},
		{files: map[string]string{"a.csv": "id,te"}, said: "ends in the middle"},
		{files: map[string]string{"a.csv": "id,text\n1,\"one\ntwo"}, said: "ends in the middle"},
		{files: map[string]string{"a.csv": "id,text\n1,\"one\ntwo, three\n"}, said: "ends in the middle"},
		{files: map[string]string{"a.jsonl": "{\"body\": \"a\"}\n"}, tolerant: tolerant, said: "gives no document"},
		{files: map[string]string{"0.jsonl": "", "a.jsonl": text, "b.jsonl": text}, begun: begun, taken: "0.jsonl a.jsonl"},
	}...) {
		t.Chdir(t.TempDir())
		for name, contents := range c.files {
			if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(contents), 0o600), os.Chtimes(name, written, written)); err != nil {
				t.Fatal(err)
			}
		}
		arrivals, err := input.NewArrivals(t.Context(), []string{"**/*.*"}, input.Options{SkipErrors: c.tolerant, ReplaceInvalid: c.tolerant}, 0)
		if err != nil {
			t.Fatal(err)
		}
		_, _, _ = arrivals.Next(t.Context(), c.stored, c.begun) // it only sees them
		time.Sleep(time.Millisecond)
		plan, warnings, err := arrivals.Next(t.Context(), c.stored, c.begun)
		var taken []string
		if plan != nil {
			for _, file := range plan.Files() {
				taken = append(taken, file.Name)
			}
		}
		if said := fmt.Sprint(warnings, err); strings.Join(taken, " ") != c.taken || !strings.Contains(said, c.said) {
			t.Errorf("%q: took %q and said %s", c.files, taken, said)
		}
	}
}
