package shuffle

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/draw"
)

// smallShards returns a folder that has the sample corpus in several shards.
func smallShards(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	o := dataset.MergeOptions{Inputs: slices.Repeat([]string{"../../testdata/golden/v1"}, 5), Output: folder, ShardSize: 1000}
	if _, err := dataset.Merge(t.Context(), o); err != nil {
		t.Fatal(err)
	}
	return folder
}

func dealt(t *testing.T, folder string, splits int, handBytes int64) *Plan {
	t.Helper()
	p, err := newPlan(t.Context(), folder, 7, splits, handBytes)
	for hand := 0; err == nil && hand < p.Hands(); hand++ {
		err = p.Deal(t.Context(), hand)
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestTheOrderIsThatOfTheKeysHoweverTheWorkIsDivided(t *testing.T) {
	folder := smallShards(t)
	d, err := dataset.Open(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	var want []keyedDoc
	for doc, err := range d.Docs(t.Context()) {
		if want = append(want, keyedDoc{draw.Key(7, uint64(len(want))), doc}); err != nil {
			t.Fatal(err)
		}
	}
	slices.SortFunc(want, func(a, b keyedDoc) int { return cmp.Compare(a.key, b.key) })
	for _, c := range [][2]int{{1, HandBytes}, {1, 3000}, {3, 1000}, {100, 8000}} {
		p := dealt(t, folder, c[0], int64(c[1]))
		var got []document.Doc
		for split := range c[0] {
			var last document.Position
			for batch, err := range p.Gather(t.Context(), split, 300) {
				if err != nil || last.Last || batch.Position.Sequence != last.Sequence+1 {
					t.Fatalf("%v: after %+v: %v", c, last, err)
				}
				got, last = slices.AppendSeq(got, batch.Docs()), batch.Position
			}
			if !last.Last || last.Split != split {
				t.Errorf("%v: split %d ends at %+v", c, split, last)
			}
		}
		if !slices.EqualFunc(got, want, func(a document.Doc, b keyedDoc) bool { return a.Record() == b.Record() }) || c[1] < HandBytes && p.Hands() < 2 {
			t.Errorf("%v: %d documents from %d hands are not the %d in key order", c, len(got), p.Hands(), len(want))
		}
	}
}

func TestAFileThatIsCutShortIsNamed(t *testing.T) {
	p := dealt(t, smallShards(t), 1, HandBytes)
	for _, size := range []int64{100, 20, 3} {
		if err := os.Truncate(p.path(0), size); err != nil {
			t.Fatal(err)
		}
		if err := p.readPile(t.Context(), 0, func([]keyedDoc) error { return nil }); err == nil || !strings.Contains(err.Error(), p.path(0)) {
			t.Errorf("at %d bytes: %v", size, err)
		}
	}
}
