package transforms

import (
	"testing"

	"github.com/corpuspack/corpuspack/document"
)

// If such a document were compared, its good copies would be dropped in its favour, and then it would be skipped too.
func TestADocumentWhoseSpansDoNotFitGetsNoSignature(t *testing.T) {
	record := document.Record{Text: "We flew to Paris."}
	partOfWord, wholeWord := []document.Entity{{Start: 11, End: 13, Label: "LOC"}}, []document.Entity{{Start: 11, End: 16, Label: "LOC"}}
	for _, c := range []struct {
		label LabelOptions
		found []document.Labels
	}{
		{LabelOptions{Entities: true}, []document.Labels{{Entities: partOfWord}, {Entities: wholeWord}}},
		{LabelOptions{Spans: true}, []document.Labels{{Spans: partOfWord}, {Spans: wholeWord}}},
	} {
		sign, err := signing{DedupOptions{Method: DedupExact, Rules: "en", Label: c.label}}.prepare(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		r, err := sign(document.NewBatch(record, record).WithLabels(c.found))
		if err != nil {
			t.Fatal(err)
		}
		if signed, err := r.make(r.parts[0]); err != nil || signed.Documents != 1 {
			t.Errorf("%+v: %d documents have signatures, want 1; error: %v", c.label, signed.Documents, err)
		}
	}
}
