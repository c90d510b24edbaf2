//go:build oracle

package pipeline_test

import (
	"path/filepath"
	"reflect"
	"testing"

	"github.com/corpuspack/corpuspack/internal/testing/oracle"
	"github.com/corpuspack/corpuspack/pipeline"
	"github.com/corpuspack/corpuspack/transforms"
	"github.com/corpuspack/corpuspack/vectors"
)

type vectorComparison struct {
	Documents, Differing int64
	Coverage             vectors.Coverage
}

// compareVectors runs the job with a table, and has spaCy work out the same with a model.
func compareVectors(t *testing.T, table transforms.VectorOptions, model string, inputs ...string) (theirs vectorComparison, ours *vectors.Coverage) {
	t.Helper()
	folder := t.TempDir()
	m := mustRun(t, pipeline.Options{Inputs: inputs, Output: folder, Vectors: table, ShardSize: 8_000_000}).Manifest
	oracle.Ask(t, &theirs, "word_vectors.py", "compare", folder, model)
	if t.Logf("%d documents, %d differ", theirs.Documents, theirs.Differing); theirs.Documents != m.Documents {
		t.Errorf("the manifest counts %d documents", m.Documents)
	}
	return theirs, m.Vectors.Coverage
}

func TestOracleDocumentVectors(t *testing.T) {
	t.Parallel()
	table := withTokenRows
	table.Path = oracle.Model(t, "en_core_web_md")
	if theirs, ours := compareVectors(t, table, table.Path, oracle.Data(t, "bench"), sampleCorpus); theirs.Differing > 0 || !reflect.DeepEqual(&theirs.Coverage, ours) {
		t.Errorf("spaCy finds %+v, and our coverage is %+v", theirs, ours)
	}
	// The comparison has to be able to fail.
	model := table.Path
	table.MaxRows = 19_000
	if theirs, _ := compareVectors(t, transforms.VectorOptions{Path: model, Options: table.Options}, model, sampleCorpus); theirs.Differing == 0 {
		t.Error("missing rows went unseen")
	}
}

// spaCy makes a floret vector anew for each token, so the whole corpus would take it longer than all other checks together.
func TestOracleFloretVectors(t *testing.T) {
	t.Parallel()
	folder, languages := t.TempDir(), oracle.Data(t, "languages")
	var table string
	oracle.Ask(t, &table, "word_vectors.py", "floret", filepath.Join(languages, "en.txt"), folder)
	if theirs, _ := compareVectors(t, transforms.VectorOptions{Path: table}, filepath.Join(folder, "model"), languages, sampleCorpus); theirs.Differing > 0 {
		t.Errorf("%+v", theirs)
	}
}
