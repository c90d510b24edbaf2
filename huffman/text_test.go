package huffman

import (
	"testing"

	"github.com/corpuspack/corpuspack/document"
)

func TestAFewDocumentsAreReadWithoutTheTableOfShortWords(t *testing.T) {
	counts := NewCounts()
	for word := 'a'; word <= 'z'; word++ {
		counts.AddWord(string(word), true, 2)
	}
	p, err := NewPacker(counts.Codebook())
	if err != nil {
		t.Fatal(err)
	}
	build, used := p.shortWords, false
	p.shortWords = func() []shortWord {
		used = true
		return build()
	}
	doc, _ := document.FromWords([]string{"a", "b", "spelled", "c"}, nil)
	record, _ := p.Pack(nil, doc)
	for reads := range 20 {
		if got, err := p.Unpack(record); err != nil || got.Text() != doc.Text() || reads == 0 && used {
			t.Fatalf("read %d: the error is %v, and the table was used: %v", reads, err, used)
		}
	}
	if !used {
		t.Error("the table is never used")
	}
}
