package huffman_test

import (
	"reflect"
	"testing"

	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/vocab"
)

func TestAPackerFromALexicon(t *testing.T) {
	lexicon := must(vocab.NewLexicon("xx"))
	for word, logProb := range map[string]float32{"common": -0.1, "middle": -4, "seldom": -15, "hardly": -15} {
		must(lexicon.Add(word)).SetLogProb(logProb)
	}
	p, last := must(huffman.NewPacker(huffman.CountLexicon(lexicon).Codebook())), 0
	for _, word := range []string{"common", "seldom", "雨🦉"} {
		d := words("", word+" "+word+" "+word+" "+word+" "+word)
		record := must(p.Pack(nil, batchOf(d).Doc(0)))
		if got := plain(must(p.Unpack(record))); !reflect.DeepEqual(got, d) || len(record) <= last {
			t.Errorf("%s takes %d bytes after %d, and comes back as %v", word, len(record), last, got)
		}
		last = len(record)
	}
}
