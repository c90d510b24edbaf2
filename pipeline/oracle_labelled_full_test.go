//go:build oracle && full

package pipeline_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/corpuspack/corpuspack/internal/testing/oracle"
	"github.com/corpuspack/corpuspack/pipeline"
)

func TestOracleCoNLL2002IsAsSpaCyConvertsIt(t *testing.T) {
	t.Parallel()
	if os.Getenv("CORPUSPACK_NLTK") == "" {
		t.Fatal("CORPUSPACK_NLTK is not set; see docs/testing.md")
	}
	jobs := []string{"convert"}
	for _, name := range []string{"esp.train", "esp.testa", "esp.testb"} {
		source := filepath.Join(os.Getenv("CORPUSPACK_NLTK"), "corpora", "conll2002", name)
		jobs = append(jobs, convert(t, pipeline.Options{}, source), source, "ner", "1")
	}
	var c comparison
	oracle.Ask(t, &c, "labelled.py", jobs...)
	if t.Logf("%+v", c); c.Differing > 0 || c.Documents < 10_000 {
		t.Error("the documents are not spaCy's")
	}
}

func TestOracleSpaCyLearnsEntitiesCategoriesAndSpans(t *testing.T) {
	t.Parallel()
	// Without labels the first and the last are 0, and by chance the second is 0.5.
	var scores struct{ NER, Textcat, Spancat float64 }
	oracle.Ask(t, &scores, "training.py", "train", heldOutSet(t), "200", "ner", "textcat", "spancat")
	if t.Logf("%+v", scores); min(scores.NER, scores.Textcat, scores.Spancat) < 0.8 {
		t.Error("the models have learnt too little")
	}
}
