package transforms_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/transforms"
)

func init() {
	beam.RegisterFunction(dropUnlessKeep)
	beam.RegisterFunction(checkFewDrops)
}

func dropUnlessKeep(batch *document.Batch) *document.Batch {
	return batch.Drop("test", func(doc document.Doc) string { return strings.TrimPrefix(doc.Text(), "keep") })
}

func checkFewDrops(batch *document.Batch) (*document.Batch, error) {
	if drops := len(batch.Account.Drops); drops > 20_000 {
		return nil, fmt.Errorf("a batch has %d drops", drops)
	}
	return batch, nil
}

func TestAShuffledFolderListsTheSameSkipsAndDrops(t *testing.T) {
	const rounds = 15_000
	lines := "{\n" + strings.Repeat(`{"text":"odd"}`+"\n"+`{"text":"keep"}`+"\n"+`{"text":"even"}`+"\n", rounds)
	plan := mustPlan(t, newFile(t, "a.jsonl", lines), input.Options{SkipErrors: true, SplitSize: 300_000})
	unshuffled, _ := writeBounded(t, plan, func(s beam.Scope) beam.PCollection { return beam.ParDo(s, dropUnlessKeep, readAndTokenize(s, plan)) })
	o := transforms.ShuffleOptions{Folder: unshuffled, Plan: plan}
	p, s := beam.NewPipelineWithRoot()
	transforms.Deal(s, o)
	if _, err := beam.Run(t.Context(), "direct", p); err != nil {
		t.Fatal(err)
	}
	shuffled, documents := writeBounded(t, plan, func(s beam.Scope) beam.PCollection { return beam.ParDo(s, checkFewDrops, transforms.Gather(s, o)) })
	if documents != rounds {
		t.Errorf("%d documents were shuffled", documents)
	}
	for name, count := range map[string]int{layout.SkippedName: 1, layout.DroppedName: 2 * rounds} {
		want, _ := os.ReadFile(filepath.Join(unshuffled, name))
		got, err := os.ReadFile(filepath.Join(shuffled, name))
		if lines := strings.Count(string(got), "\n"); err != nil || lines != count || string(got) != string(want) {
			t.Errorf("%s has %d lines, or others than without a shuffle: %v", name, lines, err)
		}
	}
}
