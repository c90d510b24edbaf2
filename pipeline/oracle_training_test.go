//go:build oracle

package pipeline_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/export"
	"github.com/corpuspack/corpuspack/internal/testing/oracle"
	"github.com/corpuspack/corpuspack/pipeline"
)

var skippingLabelled = input.Options{CatsKey: "label", EntsKey: "spans", SkipErrors: true}

func TestOracleSpansAlignAsCharSpan(t *testing.T) {
	t.Parallel()
	source, records := filepath.Join(t.TempDir(), "spans.jsonl"), 0
	oracle.Ask(t, &records, "training.py", "spans", source)
	for _, align := range []string{"strict", "contract", "expand"} {
		m := mustRun(t, pipeline.Options{Inputs: []string{source}, Output: filepath.Join(filepath.Dir(source), align), Input: skippingLabelled, Align: align}).Manifest
		var c comparison
		oracle.Ask(t, &c, "training.py", "compare", filepath.Join(filepath.Dir(source), align), source, align)
		if t.Logf("%s: %+v, with the entities %v", align, c, m.Labels.Entities); c.Differing > 0 || m.Skipped == 0 || m.Labels.Entities["X"] == 0 || m.Documents+m.Skipped != int64(records) {
			t.Errorf("%s: %d stored and %d skipped, of %d", align, m.Documents, m.Skipped, records)
		}
	}
}

func TestOracleSpaCyTrainsOnLabels(t *testing.T) {
	t.Parallel()
	source, records := filepath.Join(t.TempDir(), "labelled.jsonl"), 0
	oracle.Ask(t, &records, "training.py", "treebank", source, filepath.Join(oracle.Data(t, "treebanks"), "en_ewt-ud-dev.conllu.zst"))
	folder := convert(t, pipeline.Options{Input: skippingLabelled, Holdout: 0.2, Shuffle: true}, source)
	var c comparison
	if oracle.Ask(t, &c, "training.py", "compare", folder, source, "strict"); c.Differing > 0 || c.Documents < int64(records)*9/10 {
		t.Errorf("of %d records: %+v", records, c)
	}
	// Without labels the first is 0, and by chance the second is 0.2.
	var scores struct{ NER, Textcat float64 }
	oracle.Ask(t, &scores, "training.py", "train", folder, "120", "ner", "textcat")
	if t.Logf("%+v", scores); scores.NER < 0.3 || scores.Textcat < 0.35 {
		t.Error("the models have learnt too little")
	}
}

func TestOracleSpaCyPretrainsOnPieces(t *testing.T) {
	t.Parallel()
	o := pipeline.Options{Inputs: []string{filepath.Join(oracle.Data(t, "bench"), "speeches.jsonl.zst")}, Output: t.TempDir(), MaxTokens: 100, Input: input.Options{Limit: 3}}
	m := mustRun(t, o).Manifest
	var got struct{ Words, Bytes int64 }
	if oracle.Ask(t, &got, "training.py", "pretrain", o.Output); got.Words != m.Tokens || got.Bytes == 0 || m.Documents < m.Tokens/100 {
		t.Errorf("got %+v from %d tokens in %d pieces", got, m.Tokens, m.Documents)
	}
}

func TestOracleGensimTrainsOnWords(t *testing.T) {
	t.Parallel()
	d, err := dataset.Open(t.Context(), convert(t, pipeline.Options{}, filepath.Join(oracle.Data(t, "bench"), "newswire.jsonl.zst")))
	if err != nil {
		t.Fatal(err)
	}
	var lines strings.Builder
	p := export.NewPrinter(&lines, "words", &export.TokenDetails{Sentences: true, Lower: true}, false)
	words := 0
	for batch, err := range d.Batches(t.Context()) {
		if err != nil || p.Print(batch) != nil || p.Flush() != nil {
			t.Fatal("cannot print the words", err)
		}
		for doc := range batch.Docs() {
			for _, token := range doc.Tokens() {
				if strings.Trim(token.Text, " \t\r\n") != "" {
					words++
				}
			}
		}
	}
	var got struct {
		Words   int
		Nearest []string
	}
	oracle.Ask(t, &got, "training.py", "word2vec", writeFile(t, t.TempDir(), "words.txt", lines.String()))
	if t.Logf("%+v", got); got.Words != words || !slices.Contains(got.Nearest, "tuesday") {
		t.Errorf("want %d words, and tuesday near monday", words)
	}
}
