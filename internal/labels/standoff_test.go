package labels

import (
	"fmt"
	"testing"

	"github.com/corpuspack/corpuspack/document"
)

func TestEverySpanIsRestoredWhateverTheTokens(t *testing.T) {
	doc, err := document.FromWords([]string{"Zoë", "'s", " ", "🦉🦉", "x"}, []bool{false, true, false, true, true})
	if err != nil {
		t.Fatal(err)
	}
	batch, _ := doc.Batch()
	for start := 0; start <= len([]rune(doc.Text())); start++ {
		for end := start; end <= len([]rune(doc.Text())); end++ {
			spans := []document.Entity{{Start: start, End: end, Label: "A", KBID: "Q1"}}
			want := document.Standoff{Groups: []document.StandoffGroup{{Name: "sc", Spans: spans}}}
			if end > start {
				want.Entities, want.HasEntities = spans, true
			}
			restored, err := Restore(SplitTokens(batch.WithLabels([]document.Labels{{Stored: want}})))
			if err != nil {
				t.Fatalf("[%d, %d]: %v", start, end, err)
			}
			text := ""
			for _, token := range restored.Doc(0).Tokens() {
				if text += token.Text; token.Space {
					text += " "
				}
			}
			got, err := Of(restored.WithLabels(nil).Doc(0))
			if fmt.Sprint(got) != fmt.Sprint(want) || text != doc.Text() || err != nil || restored.CheckTokens() != nil {
				t.Errorf("got %v in %q, %v; want %v", got, text, err, want)
			}
		}
	}
}

func TestAScoreThatJSONLacksIsRefused(t *testing.T) {
	for _, packed := range []string{"\x81\xa1a\xc0", "\x81\xa1a\xcb\x7f\xf8\x00\x00\x00\x00\x00\x00", "\x81\xa1a"} {
		if cats, err := unpackCats(packed); err == nil {
			t.Errorf("%q: got %v", packed, cats)
		}
	}
	if cats, err := unpackCats("\x82\xa1a\xc3\x07\x02"); fmt.Sprint(cats, err) != "[{a 1} {7 2}] <nil>" {
		t.Errorf("got %v, %v", cats, err)
	}
}
