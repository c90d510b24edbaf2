package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
)

// batchOfWords has a document of one word for each, with ids that start with a prefix.
func batchOfWords(prefix, words string) *document.Batch {
	b := document.NewBuilder()
	for i, word := range strings.Fields(words) {
		b.Add(document.Token{Text: word})
		b.End(fmt.Sprint(prefix, i), "", document.Extras{})
	}
	return b.Batch()
}

func TestDuplicatesAreCountedAcrossShards(t *testing.T) {
	folder := writeShards(t, batchOfWords("a", "one two Two"), batchOfWords("b", "three <b> two <b>"), batchOfWords("c", "<b> four"))
	r, _ := newReport(t, folder, 1)
	var got []string
	for _, g := range r.Duplicates.Largest {
		got = append(got, fmt.Sprintln(g.Documents, g.Index, g.ID[0].Text, g.Text[0].Text))
	}
	if d := r.Duplicates; d.Copies != 3 || d.Texts != 2 || strings.Join(got, "") != "3 4 b1 <b>\n2 1 a1 two\n" {
		t.Errorf("got %d copies of %d texts: %q", d.Copies, d.Texts, got)
	}
	if html := page(t, r); !strings.Contains(html, "3 documents, or 33.3%") || strings.Contains(html, "<b>") {
		t.Errorf("the page lacks the count, or has the text as markup")
	}
	if r, _ = newReport(t, folder, 0); strings.Contains(page(t, r), "<bdi>b1</bdi>") || r.Duplicates.Copies != 3 {
		t.Errorf("a page without samples names a document, or has no count")
	}
}
