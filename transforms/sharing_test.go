package transforms_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/transforms"
)

func init() { beam.RegisterFunction(failWithDoc) }

func TestFailingLaterLosesNoFault(t *testing.T) {
	good := mustPlan(t, newFile(t, "good.jsonl", `{"text":"a"}`), input.Options{})
	bad := mustPlan(t, newFile(t, "bad.jsonl", `{"text":"a"}`+"\n{\n"), input.Options{})
	badSpan := mustPlan(t, newFile(t, "bad.jsonl", "\n"+`{"text":"abc","spans":[[0,1,"X"]]}`), input.Options{EntsKey: "spans"})
	later, folder := transforms.FailingLater(), t.TempDir()
	label := func(s beam.Scope, batches beam.PCollection) {
		transforms.Label(s, transforms.LabelOptions{Entities: true}, transforms.Tokenize(s, "en", batches), later)
	}
	for name, build := range map[string]func(beam.Scope){
		"the first of two reads": func(s beam.Scope) {
			transforms.Read(s, bad, later)
			transforms.Read(s, good, later)
			transforms.FailAtEarliest(s)
		},
		"a read in another scope": func(s beam.Scope) {
			transforms.Read(s.Scope("inner"), bad, later)
			transforms.FailAtEarliest(s)
		},
		"a step in another scope": func(s beam.Scope) {
			label(s.Scope("inner"), transforms.Read(s, badSpan, later))
			transforms.FailAtEarliest(s)
		},
		"a step that is added too late": func(s beam.Scope) {
			batches := transforms.Read(s, badSpan, later)
			transforms.FailAtEarliest(s)
			label(s, batches)
		},
		"no FailAtEarliest": func(s beam.Scope) { transforms.Read(s, bad, later) },
		"another pipeline built meanwhile": func(s beam.Scope) {
			transforms.Read(s, bad, later)
			_, other := beam.NewPipelineWithRoot()
			transforms.Read(other, good, later)
			transforms.FailAtEarliest(other)
			transforms.FailAtEarliest(s)
		},
		"a vocabulary in another scope": func(s beam.Scope) {
			transforms.WriteVocabulary(s.Scope("inner"), folder, 0, transforms.Tokenize(s, "en", transforms.Read(s, bad, later)))
			transforms.FailAtEarliest(s)
		},
	} {
		p, s := beam.NewPipelineWithRoot()
		build(s)
		if _, err := beam.Run(t.Context(), "direct", p); err == nil || !strings.Contains(err.Error(), "bad.jsonl: line 2") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := os.Stat(filepath.Join(folder, dataset.VocabularyName)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a vocabulary was made of part of the input, or: %v", err)
	}
}

// failWithDoc hands a result to the test, by way of the pipeline's error.
func failWithDoc(doc document.Doc) error {
	return fmt.Errorf("<%d tokens, %v>", doc.Len(), doc.Vector())
}

func TestPipelinesWithoutAJobSeeFilesThatHaveChanged(t *testing.T) {
	rules, table := newFile(t, "own.rules", ""), newFile(t, "table.txt", "")
	before, err := os.Stat(table)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ rules, table, want string }{
		{"infixes\n    -\n", "a 3 3\n", "<3 tokens, [2 2]>"},
		{"infixes\n    _\n", "a 3 3\n", "<1 tokens, [0 0]>"},
		{"infixes\n    -\n", "a 6 6\n", "<3 tokens, [4 4]>"},
	} {
		for path, content := range map[string]string{rules: c.rules, table: c.table} {
			if err := errors.Join(os.WriteFile(path, []byte(content), 0o600), os.Chtimes(path, before.ModTime(), before.ModTime())); err != nil {
				t.Fatal(err)
			}
		}
		p, s := beam.NewPipelineWithRoot()
		batches := transforms.Tokenize(s, filepath.Dir(rules), transforms.FromRecords(s, beam.Create(s, "a-a")))
		beam.ParDo0(s, failWithDoc, transforms.ToDocs(s, transforms.AttachVectors(s, transforms.VectorOptions{Path: table}, batches)))
		if _, err := beam.Run(t.Context(), "direct", p); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %s, got %v", c.want, err)
		}
	}
}
