//go:build oracle

package pipeline_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/internal/testing/oracle"
	"github.com/corpuspack/corpuspack/pipeline"
)

func TestOracleIOBIsAsSpaCyConvertsIt(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "layouts")
	var names []string
	oracle.Ask(t, &names, "labelled.py", "layouts", folder)
	jobs := []string{"convert"}
	for _, name := range names {
		for _, sentences := range []int{0, 7} {
			if sentences > 0 && strings.Contains(name, "marked") {
				continue // there spaCy ignores the number
			}
			ours := convert(t, pipeline.Options{Input: input.Options{SentencesPerDoc: sentences}}, filepath.Join(folder, name))
			twin := filepath.Join(folder, strings.Replace(name, "BIOES", "BILUO", 1))
			jobs = append(jobs, ours, twin, filepath.Ext(name)[1:], strconv.Itoa(max(sentences, 1)))
		}
	}
	var c comparison
	if oracle.Ask(t, &c, "labelled.py", jobs...); c.Differing > 0 || c.Documents < 1000 {
		t.Errorf("%+v", c)
	}
}

// describeLabelled gives each document's tokens, and the kinds of label that some options read, in sorted order.
func describeLabelled(t *testing.T, folder string, hasCats, hasEntities bool) (described []string) {
	t.Helper()
	for _, doc := range readAll(t, folder) {
		found, err := labels.Of(doc)
		if err != nil {
			t.Fatal(err)
		}
		line := strings.TrimSuffix(doc.Text(), " ") // tokens alone end with a space, as in spaCy
		for _, token := range doc.Tokens() {
			line += "|" + token.Text
		}
		if hasCats {
			line += fmt.Sprint(found.Cats)
		}
		if hasEntities {
			line += fmt.Sprint(found.Entities)
		}
		described = append(described, line)
	}
	slices.Sort(described)
	return described
}

func writeShapes(t *testing.T) (folder string, records int) {
	t.Helper()
	folder = filepath.Join(t.TempDir(), "shapes")
	oracle.Ask(t, &records, "labelled.py", "shapes", folder)
	return folder, records
}

func TestOracleEveryShapeGivesTheSameDocuments(t *testing.T) {
	t.Parallel()
	folder, records := writeShapes(t)
	plain := convert(t, pipeline.Options{Input: input.Options{CatsKey: "label", EntsKey: "spans"}}, filepath.Join(folder, "plain.jsonl"))
	pairs, studio := input.Options{CatsKey: "cats", EntsKey: "entities"}, input.Options{CatsKey: "topic", EntsKey: "label"}
	named := input.Options{CatsKey: "label", EntsKey: "ner_tags", LabelNames: true}
	for name, o := range map[string]input.Options{
		"prodigy.jsonl":   {CatsKey: "accept", EntsKey: "spans", TokensKey: "tokens"},
		"doccano.jsonl":   {CatsKey: "cats", EntsKey: "label"},
		"doccano.csv":     {CatsKey: "label", LabelSeparator: "#"},
		"aligned.jsonl":   {EntsKey: "tags", TokensKey: "words"},
		"pairs.json":      pairs,
		"pairs.jsonl":     pairs,
		"annotator.json":  pairs,
		"studio.json":     {TextKey: "data.text", CatsKey: "annotations", EntsKey: "annotations"},
		"studio-min.json": studio,
		"studio.csv":      studio,
		"saved":           named,
		"hub.parquet":     named,
		"numbers.jsonl":   {CatsKey: "label", EntsKey: "ner_tags", RenameLabels: []string{"0=food", "1=travel"}, TagNames: []string{"O", "B-LOC", "I-LOC", "B-PER", "I-PER"}},
		"tags.feather":    {CatsKey: "label", EntsKey: "ner_tags"},
		"headless.tsv":    {CatsKey: "label", Columns: []string{"label", "text"}},
		"one-hot.csv":     {CatsColumns: []string{"food", "travel"}},
		"folders":         {CatsFromFolder: true},
		"kaggle.csv":      {},
		"columns.txt":     {},
		"bars.iob":        {},
	} {
		hasEntities := o.EntsKey != "" || !o.HasCats()
		got := describeLabelled(t, convert(t, pipeline.Options{Input: o}, filepath.Join(folder, name)), o.HasCats(), hasEntities)
		if want := describeLabelled(t, plain, o.HasCats(), hasEntities); len(got) != records || !slices.Equal(got, want) {
			t.Errorf("%s: got %d documents from %q, want %d from %q", name, len(got), got[0], records, want[0])
		}
	}
}

// heldOutSet has categories, entities and spans.
func heldOutSet(t *testing.T) string {
	t.Helper()
	folder, _ := writeShapes(t)
	in := input.Options{TextKey: "data.text", CatsKey: "annotations", EntsKey: "annotations", SpansKey: "annotations"}
	return convert(t, pipeline.Options{Input: in, Holdout: 0.2, Shuffle: true}, filepath.Join(folder, "studio.json"))
}

func TestOracleSpaCyFindsNoErrorInLabels(t *testing.T) {
	t.Parallel()
	var got struct {
		Failed  bool
		Printed string
	}
	oracle.Ask(t, &got, "labelled.py", "debug", heldOutSet(t))
	for _, section := range []string{"Span Categorization", "Named Entity Recognition", "Text Classification"} {
		if got.Failed || !strings.Contains(got.Printed, section) {
			t.Fatal(got.Printed)
		}
	}
}

func TestOracleArrowGivesTheRecordsOfParquet(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "tables")
	var names []string
	oracle.Ask(t, &names, "tables.py", "arrow", folder)
	want := printAs(t, "jsonl", convert(t, pipeline.Options{}, filepath.Join(folder, "table.parquet")))
	if len(names) == 0 || want == "" {
		t.Fatalf("there is nothing to compare: the files %q, and the records %q", names, want)
	}
	for _, name := range names {
		if got := printAs(t, "jsonl", convert(t, pipeline.Options{}, filepath.Join(folder, name))); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
}
