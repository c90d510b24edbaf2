package vectors_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/coverage"
	"github.com/corpuspack/corpuspack/tokenizer"
	"github.com/corpuspack/corpuspack/vectors"
)

func attach(t *testing.T, table *vectors.Table, o vectors.AttachOptions, texts ...string) *document.Batch {
	t.Helper()
	rules, err := tokenizer.Load("en")
	must(t, err)
	batch := document.NewBatch()
	for _, text := range texts {
		batch.Append(document.Record{Text: text})
	}
	batch, err = tokenizer.New(rules).TokenizeBatch(batch)
	must(t, err)
	batch, err = table.Attach(batch, o)
	must(t, err)
	return batch
}

func words(first, end int) string {
	var text strings.Builder
	for n := first; n < end; n++ {
		fmt.Fprintf(&text, "w%d ", n)
	}
	return text.String()
}

func TestMeansAreSumsInOrder(t *testing.T) {
	withUnknown := randomTable(t, 50, 37)
	must(t, withUnknown.SetUnknown(withUnknown.At(3)))
	// So wide a table cannot keep the vectors of all a batch's words at once.
	wideFloret := mustRead(t, "3 10000 2 3 2 7 < >\n"+written(t, randomTable(t, 3, 10_000), vectors.GloVe))
	for _, table := range []*vectors.Table{randomTable(t, 50, 37), withUnknown, mustRead(t, fastTextModel(1)), wideFloret} {
		for doc := range attach(t, table, vectors.AttachOptions{}, "", "w1", "w2, w3\n w2 a", words(0, 1000)+words(0, 9)).Docs() {
			want := make([]float32, len(table.Unknown()))
			for _, token := range doc.Tokens() {
				for i, value := range table.Get(token.Text) {
					want[i] += value
				}
			}
			for i := range want {
				want[i] /= float32(max(doc.Len(), 1))
			}
			if !slices.Equal(doc.Vector(), want) {
				t.Errorf("%.20q: got %v, want %v", doc.Text(), doc.Vector()[:2], want[:2])
			}
		}
	}
}

func TestALowerCaseTable(t *testing.T) {
	table := mustRead(t, "river 4 8\n")
	for _, c := range []struct {
		fallback bool
		mean     float32
		want     vectors.Coverage
	}{
		{false, 1, vectors.Coverage{Tokens: 4, KnownTokens: 1, KnownInLower: 2, Types: 4, KnownTypes: 1, Unknown: []vectors.WordCount{{"RIVER", 1}, {"River", 1}, {"zzqx", 1}}}},
		{true, 3, vectors.Coverage{Tokens: 4, KnownTokens: 3, Types: 4, KnownTypes: 3, Unknown: []vectors.WordCount{{"zzqx", 1}}}},
	} {
		// What is dropped afterwards, and a norm, do not count.
		batch := attach(t, table, vectors.AttachOptions{FallbackLower: c.fallback}, "can't", "River RIVER river zzqx").Select([]int{1})
		if got := coverage.NewTally(batch).Coverage(); batch.Doc(0).Vector()[0] != c.mean || !reflect.DeepEqual(got, c.want) {
			t.Errorf("the mean is %v, and the coverage %+v", batch.Doc(0).Vector(), got)
		}
	}
}

func TestCoverageIsExactAndThenClose(t *testing.T) {
	const step = 100_000
	table := randomTable(t, step, 1)
	var total coverage.Tally
	for types := step; types <= 15*step; types += step {
		total.Add(coverage.NewTally(attach(t, table, vectors.AttachOptions{}, words(max(types-step-10, 0), types), "often often\n")))
		if types != 2*step && types != 15*step {
			continue
		}
		c, slack := total.Coverage(), 0.0
		if c.Estimated {
			slack = 0.003 * float64(types)
		}
		if c.Estimated != (types > 1<<20) || math.Abs(float64(c.Types)-float64(types+2)) > slack || math.Abs(float64(c.KnownTypes-step)) > slack ||
			c.Unknown[0] != (vectors.WordCount{Word: "often", Count: int64(2 * types / step)}) || c.UnknownSpace != int64(types/step) {
			t.Errorf("%d types give %+v", types, c)
		}
	}
	if len(total.Hashes) > 1<<20 || len(total.Unknown) > 1<<20 {
		t.Errorf("the tally holds %d types and %d words", len(total.Hashes), len(total.Unknown))
	}
}
