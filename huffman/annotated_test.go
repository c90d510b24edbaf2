package huffman_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/testing/doctest"
)

func TestAttributesAndExtrasComeBackUnderAnyCodebook(t *testing.T) {
	random := rand.New(rand.NewPCG(31, 32))
	other := must(huffman.NewPacker(must(huffman.CountBatch(doctest.Random(random, 50, document.AllAttrs))).Codebook()))
	for range 40 {
		attrs := document.AttrSet(random.Uint32()) & document.AllAttrs
		batch := doctest.Random(random, 20, attrs)
		for _, p := range []*huffman.Packer{other, must(huffman.NewPacker(must(huffman.CountBatch(batch)).Codebook()))} {
			file := must(huffman.Load(must(p.PackBatch(batch))))
			if got, want := must(doctest.DescribeAll(document.Each(file.Batches(p)))), doctest.DescribeBatches(batch); !slices.Equal(got, want) {
				t.Fatalf("got\n%s\nwant\n%s", got, want)
			}
			for read, err := range file.Batches(p) {
				if file.Attrs() != attrs || must(read, err).Tokens().Attrs() != attrs {
					t.Fatalf("%v came back as %v and %v", attrs, file.Attrs(), read.Tokens().Attrs())
				}
			}
		}
	}
}

func TestRepeatsInMetadataTakeLittleRoom(t *testing.T) {
	d := plainDoc{ID: "a-long-name-of-a-document", Meta: `{"a":"` + strings.Repeat("a-long-name-of-a-document", 1000) + `"}`}
	p := packerOf(words("b", "c"))
	record := must(p.Pack(nil, batchOf(d).Doc(0)))
	if got := must(p.Unpack(record)); got.Meta() != d.Meta || len(record) > len(d.Meta)/50 {
		t.Errorf("%d bytes give %.80s", len(record), got.Meta())
	}
}

func TestAPackCanCarryItsCodebook(t *testing.T) {
	d := words("a", "to be or not to be")
	codebook, p := codebookOf(d), packerOf(d)
	pack := must(p.PackBatch(batchOf(d)))
	var m huffman.Merger
	var alone bytes.Buffer
	must(0, m.Add(must(huffman.Load(pack)), bytes.NewReader(pack)))
	m.Embed(codebook)
	must(m.WriteTo(&alone))
	file := must(huffman.Load(must(huffman.MergeBytes(pack, alone.Bytes()))))
	if !bytes.Equal(file.Codebook(), codebook) || file.Len() != 2 || file.Verify(p) != nil {
		t.Error("the codebook or a document is lost")
	}
	for at := range alone.Len() {
		flipped := bytes.Clone(alone.Bytes())
		flipped[at] ^= 1 << (at % 8)
		for _, damaged := range [][]byte{flipped, alone.Bytes()[:at]} {
			if _, err := huffman.MergeBytes(damaged); err == nil {
				t.Fatalf("damage at byte %d goes unseen", at)
			}
		}
	}
	fewer, _ := batchOf(d).WithAttrs(0)
	if _, err := huffman.MergeBytes(pack, must(p.PackBatch(fewer))); err == nil || !strings.Contains(err.Error(), "pack 2: it has the attributes ORTH,") {
		t.Errorf("got %v", err)
	}
}
