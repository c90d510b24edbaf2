package transforms_test

import (
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/transforms"
)

// Without tokens, doc.tokens would be 0 for every document.
func TestAChainRefusesToCountTokensThatAreNotThere(t *testing.T) {
	job := transforms.NewJob(1)
	defer job.Close()
	keptBy := func(steps ...transforms.Step) (int, error) {
		apply, err := job.Chain(t.Context(), steps...)
		if err != nil {
			t.Fatal(err)
		}
		kept, err := apply(numberedBatch("one", "two words"))
		if err != nil {
			return 0, err
		}
		return kept.Len(), nil
	}
	where := transforms.WhereOptions{Expression: "doc.tokens > 1"}
	if _, err := keptBy(where); err == nil || !strings.Contains(err.Error(), "tokenize it first") {
		t.Errorf("without tokens, the error is %v", err)
	}
	if kept, err := keptBy(transforms.TokenizeOptions{Rules: "en"}, where); err != nil || kept != 1 {
		t.Errorf("with tokens, %d are kept, want 1; error: %v", kept, err)
	}
}
