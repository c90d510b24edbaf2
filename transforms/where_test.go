package transforms_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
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

func TestWhereListsSkipsAndDropsInInputOrder(t *testing.T) {
	batch := dropID(numberedBatch("a", "b", "c", "d", "e"), "3")
	made, err := applyDirectly(t, transforms.WhereOptions{Expression: "1 / (n - 1) > 0.5", SkipErrors: true}, batch)
	if err != nil {
		t.Fatal(err)
	}
	if made.Len() != 1 || made.Doc(0).ID() != "2" || len(made.Account.Skips) != 1 || made.Account.Skips[0].ID != "1" {
		t.Errorf("%d are kept, and the skips are %v", made.Len(), made.Account.Skips)
	}
	isDropOf := func(drop document.Drop, want string) bool { return drop.ID+" "+drop.Step == want }
	if !slices.EqualFunc(made.Account.Drops, []string{"0 where", "3 other", "4 where"}, isDropOf) {
		t.Errorf("the drops are %v", made.Account.Drops)
	}
	if len(batch.Account.Skips) != 0 || len(batch.Account.Drops) != 1 {
		t.Error("the step has changed its batch")
	}
}
