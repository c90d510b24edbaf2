package cut

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/tokenizer"
)

func tokenize(t *testing.T, records ...document.Record) *document.Batch {
	t.Helper()
	rules, err := tokenizer.Load("en")
	if err != nil {
		t.Fatal(err)
	}
	batch, err := tokenizer.New(rules).TokenizeBatch(document.NewBatch(records...))
	if err != nil {
		t.Fatal(err)
	}
	return batch
}

func mustCut(t *testing.T, batch *document.Batch, o Options) *document.Batch {
	t.Helper()
	all, err := Batch(batch, o)
	if err != nil {
		t.Fatal(err)
	}
	pieces := all.Batch(all.Parts()[0])
	if _, err := binder.Bind(pieces); err != nil { // which checks heads and spans
		t.Fatal(err)
	}
	return pieces
}

func TestCutsAtTheBestPlace(t *testing.T) {
	for _, c := range []struct {
		text, spans string
		most        int
		want        string
	}{
		{"", "", 3, ""},
		{"A b. C d. E f.", "", 6, "A b. C d. E f."},
		{"One two. Three four. Five six.", "", 7, "One two. Three four. |Five six."},
		{"One two can't do", "", 3, "One two |can't do"},
		{"(((x)))", "", 3, "(((|x))|)"},
		{"Ask Yahoo! Japan now", `[4,16,"ORG"]`, 4, "Ask Yahoo! Japan |now"},
		{"in New York City now", `[3,16,"GPE"]`, 2, "in |New York City |now"},
	} {
		batch := tokenize(t, document.Record{Text: c.text})
		found, err := labels.Options{EntsKey: "k"}.Read(labels.Record{Text: c.text, Fields: `{"k":[` + c.spans + `]}`})
		if err == nil {
			batch, err = labels.Apply(batch.WithLabels([]document.Labels{found}), labels.Scheme{Entities: true})
		}
		if err != nil {
			t.Fatal(err)
		}
		var texts []string
		for piece := range mustCut(t, batch, Options{MaxTokens: c.most}).Docs() {
			texts = append(texts, piece.Text())
		}
		if got := strings.Join(texts, "|"); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestPiecesKeepTheirPlaceWhenCutTwice(t *testing.T) {
	random, words := rand.New(rand.NewPCG(1, 2)), []string{"é", "🦉", "can't", ".", " ", " ", " ", "\n\n", "!", "Word"}
	var records []document.Record
	for i := range 200 {
		var text strings.Builder
		for range random.IntN(120) {
			text.WriteString(words[random.IntN(len(words))])
		}
		records = append(records, document.Record{ID: fmt.Sprint(i), Text: text.String(), Meta: `{"a":{"spans":[],"n":1}}`})
	}
	pieces := mustCut(t, mustCut(t, tokenize(t, records...), Options{MaxTokens: 20, EntsKey: "a.spans"}), Options{MaxTokens: 7})
	joined := map[string]string{}
	for piece := range pieces.Docs() {
		var spelled strings.Builder
		for _, token := range piece.Tokens() {
			spelled.WriteString(token.Text + map[bool]string{true: " "}[token.Space])
		}
		meta := fmt.Sprintf(`{"a":{"n":1},"char_offset":%d}`, utf8.RuneCountInString(joined[piece.ID()]))
		if piece.Len() > 7 || piece.Meta() != meta || spelled.String() != piece.Text() {
			t.Fatalf("%+v has %d tokens that spell %q; want %s", piece.Record(), piece.Len(), spelled.String(), meta)
		}
		joined[piece.ID()] += piece.Text()
	}
	for _, record := range records {
		if got, there := joined[record.ID]; !there || got != record.Text {
			t.Errorf("got %q, want %q", got, record.Text)
		}
	}
}

func spanTexts(batch *document.Batch) (texts []string) {
	for doc := range batch.Docs() {
		for _, group := range doc.Extras().SpanGroups {
			for _, s := range group.Spans {
				texts = append(texts, fmt.Sprint(doc.ID(), group.Name, string([]rune(doc.Text())[s.StartChar:s.EndChar]), s.End-s.Start))
			}
		}
	}
	return slices.Sorted(slices.Values(texts))
}

func TestAnnotationsSurvive(t *testing.T) {
	file, err := os.ReadFile("../../../testdata/annotated.spacy")
	if err != nil {
		t.Fatal(err)
	}
	batches := 0
	for batch, err := range binder.Read(strings.NewReader(string(file)), int64(len(file)), "a") {
		if err != nil {
			t.Fatal(err)
		}
		batches++
		if _, err := Batch(batch, Options{MaxTokens: 3}); err == nil || !strings.Contains(err.Error(), "--no-meta") {
			t.Errorf("with user data: %v", err)
		}
		pieces := mustCut(t, batch.WithoutMeta(), Options{MaxTokens: 3})
		if got, want := spanTexts(pieces), spanTexts(batch); !slices.Equal(got, want) || len(want) == 0 || pieces.Len() <= batch.Len() {
			t.Errorf("%d pieces have the spans %q, want %q", pieces.Len(), got, want)
		}
		heads, were := pieces.Tokens().Column(document.Head), batch.Tokens().Column(document.Head)
		for i, dep := range pieces.Tokens().Column(document.Dep) {
			if heads[i] != were[i] && dep != 0 {
				t.Errorf("token %d has another head, which is not marked as unknown", i)
			}
		}
	}
	if batches == 0 {
		t.Error("the sample has no documents")
	}
}
