package report

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/testing/doctest"
)

func newReport(t *testing.T, path string, samples int) (*Report, *dataset.Dataset) {
	t.Helper()
	d, err := dataset.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.Close() })
	r, err := New(t.Context(), path, d, samples)
	if err != nil {
		t.Fatal(err)
	}
	return r, d
}

func page(t *testing.T, r *Report) string {
	t.Helper()
	var html strings.Builder
	if err := r.Write(&html); err != nil {
		t.Fatal(err)
	}
	return html.String()
}

// writeShards returns a folder with a DocBin for each batch.
func writeShards(t *testing.T, batches ...*document.Batch) string {
	t.Helper()
	folder := t.TempDir()
	for i, batch := range batches {
		var file bytes.Buffer
		piece, err := binder.Bind(batch)
		if err == nil {
			_, err = piece.WriteTo(&file)
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, fmt.Sprintf("%03d.spacy", i)), file.Bytes(), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func randomShards(t *testing.T) string {
	random := rand.New(rand.NewPCG(3, 4))
	var batches []*document.Batch
	for range 12 {
		batches = append(batches, doctest.Random(random, 30, document.AllAttrs))
	}
	return writeShards(t, batches...)
}

// readPlainly returns every token's word and every document's length.
func readPlainly(t *testing.T, d *dataset.Dataset) (words []string, lengths []int64) {
	for doc, err := range d.Docs(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		lengths = append(lengths, int64(doc.Len()))
		for _, token := range doc.Tokens() {
			words = append(words, token.Text)
		}
	}
	return words, lengths
}

func TestFiguresAreThoseOfAPlainCount(t *testing.T) {
	golden := "../../../../testdata/golden/"
	for _, path := range []string{randomShards(t), golden + "v1", golden + "v1-pack", golden + "v1-training", golden + "v1-annotated.pack"} {
		r, d := newReport(t, path, 3)
		words, lengths := readPlainly(t, d)

		for _, row := range r.Words.GrowthRows {
			if types := len(slices.Compact(slices.Sorted(slices.Values(words[:row.X])))); row.Y != int64(types) {
				t.Errorf("%s: the first %d tokens have %d types, not %d", path, row.X, types, row.Y)
			}
		}
		if last := r.Words.GrowthRows[len(r.Words.GrowthRows)-1]; last != (point{int64(len(words)), r.Words.Types}) {
			t.Errorf("%s: growth ends at %v", path, last)
		}

		counts := map[string]int64{}
		for _, word := range words {
			counts[word]++
		}
		if len(r.Words.RankRows) == 0 {
			t.Errorf("%s has no ranks", path)
		}
		for _, row := range r.Words.RankRows {
			if want := rankPlainly(counts, row.Rank); row != want {
				t.Errorf("%s: got %v, want %v", path, row, want)
			}
		}

		slices.Sort(lengths)
		n := len(lengths)
		got := []int64{r.Lengths.Shortest, r.Lengths.Median, r.Lengths.P90, r.Lengths.Longest}
		if want := []int64{lengths[0], lengths[(n-1)/2], lengths[(9*n-1)/10], lengths[n-1]}; !slices.Equal(got, want) {
			t.Errorf("%s: the lengths are %v, want %v", path, got, want)
		}

		for _, s := range r.Samples {
			if doc, err := d.Get(t.Context(), s.Index); err != nil || !slices.Equal(s.ID, showPhrase(doc.ID())) || s.Tokens != int64(doc.Len()) {
				t.Errorf("%s: sample %d is not that document (%v)", path, s.Index, err)
			}
		}
		if len(r.Samples) != 3 {
			t.Errorf("%s has %d samples", path, len(r.Samples))
		}
	}
}

func rankPlainly(counts map[string]int64, rank int64) rankRow {
	var falling []int64
	for _, count := range counts {
		falling = append(falling, -count)
	}
	slices.Sort(falling)
	row := rankRow{Rank: rank, Count: -falling[rank-1]}
	for _, count := range falling[:rank] {
		row.Covered -= count
	}
	return row
}

func TestThePageIsTheSameOnAnyNumberOfCores(t *testing.T) {
	folder := randomShards(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one, _ := newReport(t, folder, 5)
	runtime.GOMAXPROCS(5)
	if many, _ := newReport(t, folder, 5); page(t, one) != page(t, many) {
		t.Error("the pages differ")
	}
}

func TestDocumentsWithoutTokens(t *testing.T) {
	empty := document.NewBatch(document.Record{ID: "a"})
	tokens := *doctest.Random(rand.New(rand.NewPCG(1, 1)), 1, 0).Select(nil).Tokens()
	tokens.Ends = []uint32{0}
	r, _ := newReport(t, writeShards(t, empty.WithTokens(&tokens)), 1)
	if html := page(t, r); strings.Contains(html, "NaN") || !strings.Contains(html, "index 0, 0 tokens") {
		t.Errorf("the page is %s", html)
	}
}

// Shards alone have no manifest, so their labels are counted from their documents.
func TestLabelsOfDocumentsAreThoseOfTheManifest(t *testing.T) {
	folder := "../../../../testdata/golden/v1-training/dev"
	listed, _ := newReport(t, folder, 0)
	counted, _ := newReport(t, filepath.Join(folder, "part-00000000-00000.spacy"), 0)
	if len(listed.Labels) != 2 || len(counted.Labels) != 2 || !reflect.DeepEqual(listed.Labels[1], counted.Labels[1]) {
		t.Fatalf("the manifest has %v, and the documents %v", listed.Labels, counted.Labels)
	}
	// The manifest counts categories before documents are cut.
	var pieces int64
	for _, row := range counted.Labels[0].Rows {
		pieces += row.amount
	}
	if pieces != counted.Manifest.Documents {
		t.Errorf("%d of %d documents have a category", pieces, counted.Manifest.Documents)
	}
}

func TestBins(t *testing.T) {
	for length, want := range map[int64]string{0: "0", 1: "1", 2: "2", 3: "3–4", 4: "3–4", 512: "257–512", 513: "513–1,024"} {
		if got := binName(binOf(length)); got != want {
			t.Errorf("%d is in %s, want %s", length, got, want)
		}
	}
}

func TestWhatCannotBeSeenGetsASign(t *testing.T) {
	for word, want := range map[string]text{
		`\n`:                    {{`\n`, false}},
		"\n  ":                  {{`\n␣␣`, true}},
		"a\u202eb":              {{"a", false}, {`\u202e`, true}, {"b", false}},
		"a\x00\xff":             {{"a", false}, {`\x00\xff`, true}},
		"می\u200cرود":           {{"می\u200cرود", false}},
		"\u200d\u0301":          {{`\u200d\u0301`, true}},
		"\u00a0":                {{`\u00a0`, true}},
		strings.Repeat("é", 41): {{strings.Repeat("é", 40), false}, {"…", true}},
	} {
		if got := showWord(word); !slices.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", word, got, want)
		}
	}
}

func TestSkipsAreGroupedWithoutTheirParticulars(t *testing.T) {
	var skips []document.Skip
	for _, message := range []string{
		`byte 10 of the line (0xFF) is not valid UTF-8; convert the file`, `byte 7 of the line (0xC3) is not valid UTF-8; convert the file`,
		`broken JSON: invalid character '"' at start; repair it`, `broken JSON: invalid character '\x01' at start; repair it`,
		`the span [0, 3, "A"] is "a; \"b", and the tokens there are "c"; correct it`, `the span [1, 9, "B"] is "d", and the tokens there are "e"; correct it`,
		`the field "text" holds a number; repair it`, `the field "text" holds a number; repair it`,
	} {
		skips = append(skips, document.Skip{Cause: message})
	}
	for i := range 2 * listedCauses {
		skips = append(skips, document.Skip{Cause: fmt.Sprint("x", i), RestOfFile: true})
	}
	causes, err := readCauses(t.Context(), func(yield func(document.Skip, error) bool) {
		for i := 0; i < len(skips) && yield(skips[i], nil); {
			i++
		}
	})
	if err != nil || len(causes) != listedCauses+1 {
		t.Fatalf("there are %d causes (%v)", len(causes), err)
	}
	for i, want := range []string{
		"byte … of the line … is not valid UTF-8", "broken JSON: invalid character … at start",
		"the span … is …, and the tokens there are …", `the field "text" holds a number; repair it`,
	} {
		if got := causes[1+i]; got.Message != want || got.Count != 2 {
			t.Errorf("got %+v, want twice %q", got, want)
		}
	}
	if rest := causes[0]; rest.Message != "other causes" || rest.Count != listedCauses+4 || rest.BrokenFiles != rest.Count {
		t.Errorf("the rest are %+v", rest)
	}
}
