package huffman_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
)

// checkRoundTrip goes by records, alone and into one buffer, and by a file.
func checkRoundTrip(t *testing.T, p *huffman.Packer, docs ...plainDoc) {
	t.Helper()
	var buffer huffman.Buffer
	batch := batchOf(docs...)
	for i, want := range docs {
		record := must(p.Pack([]byte("kept"), batch.Doc(i)))[len("kept"):]
		if got := plain(must(p.Unpack(record))); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %.2000v, want %.2000v", fmt.Sprint(got), fmt.Sprint(want))
		}
		must(0, p.UnpackInto(&buffer, record))
	}
	var gathered []plainDoc
	for doc := range buffer.Batch().Docs() {
		gathered = append(gathered, plain(doc))
	}
	pack := must(p.PackBatch(batch))
	if !reflect.DeepEqual(gathered, docs) || !reflect.DeepEqual(must(readAll(p, pack)), docs) {
		t.Fatal("documents that come back alone do not come back together")
	}
	must(0, must(huffman.Load(pack)).Verify(p))
}

func TestAnyDocumentsUnderAnyCodebook(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 14))
	other := packerOf() // every attribute's code has one symbol
	for range 40 {
		docs := randomDocs(random)
		own := packerOf(docs...)
		checkRoundTrip(t, own, docs...)
		checkRoundTrip(t, other, docs...)
		other = own
	}
}

func TestEmptyDocumentsAndOneWord(t *testing.T) {
	same := words("", strings.Repeat("a ", 5000))
	checkRoundTrip(t, packerOf(same), plainDoc{}, same, plainDoc{ID: "empty"}, words("", "b a"))
}

func TestEveryCodePoint(t *testing.T) {
	var d plainDoc
	var word []rune
	for r := range rune(unicode.MaxRune + 1) {
		if utf8.ValidRune(r) {
			word = append(word, r)
		}
		if r%0x80 == 0x7F && len(word) > 0 {
			d.Tokens, word = append(d.Tokens, plainToken{Text: string(word)}), nil
		}
	}
	p := packerOf(words("a", "trained on ASCII alone"))
	if got := plain(must(p.Unpack(must(p.Pack(nil, batchOf(d).Doc(0)))))); !reflect.DeepEqual(got, d) {
		t.Error("some code point did not come back")
	}
}

// Counts that grow as Fibonacci's numbers make the longest codes there are.
func TestVerySkewedCounts(t *testing.T) {
	counts, text := huffman.NewCounts(), ""
	for i, a, b := 0, uint32(2), uint32(3); i < 44; i, a, b = i+1, b, a+b {
		counts.AddWord(fmt.Sprint("w", i), true, a)
		counts.AddByte(byte('0'+i), a)
		text += fmt.Sprintf("w%d %c ", i, '0'+i)
	}
	counts.AddWord("w43", true, 1<<32-1) // the sum does not wrap
	p := must(huffman.NewPacker(counts.Codebook()))
	checkRoundTrip(t, p, words("", text))
	if size := len(must(p.Pack(nil, batchOf(words("", strings.Repeat("w43 ", 800))).Doc(0)))); size > 110 {
		t.Errorf("800 of the commonest word take %d bytes", size)
	}
}

func TestGivenAttributeFrequenciesAreUsed(t *testing.T) {
	d := plainDoc{}
	for range 100 {
		d.Tokens = append(d.Tokens, plainToken{Text: "a", Attrs: map[document.Attr]string{document.Tag: "NN", document.Head: "-1"}})
	}
	counts := huffman.NewCounts()
	counts.AddWord("a", false, 10)
	size := func() int { return len(must(must(huffman.NewPacker(counts.Codebook())).Pack(nil, batchOf(d).Doc(0)))) }
	without := size()
	must(0, counts.AddValue(document.Tag, "NN", 10))
	must(0, counts.AddValue(document.Head, "-1", 10))
	if with := size(); with > 50 || without < 500 {
		t.Errorf("%d bytes with the frequencies, and %d without", with, without)
	}
	if counts.AddValue(65, "a", 1) == nil {
		t.Error("ORTH was taken for an annotation")
	}
}

func TestContextsPay(t *testing.T) {
	var cycle strings.Builder
	for i := range 64 * 50 {
		fmt.Fprint(&cycle, "w", i%64, " ")
	}
	d := words("", cycle.String())
	if size := len(must(packerOf(d).Pack(nil, batchOf(d).Doc(0)))); size > len(d.Tokens)/8+10 {
		t.Errorf("%d words, each certain from the one before, take %d bytes", len(d.Tokens), size)
	}
}

func TestCodebookDoesNotDependOnHowCountingWasDivided(t *testing.T) {
	random := rand.New(rand.NewPCG(15, 16))
	for range 10 {
		docs := append(randomDocs(random), randomDocs(random)...)
		merged := huffman.NewCounts()
		for _, i := range random.Perm(len(docs)) {
			var sent huffman.Counts
			must(0, sent.UnmarshalBinary(must(must(huffman.CountBatch(batchOf(docs[i]))).MarshalBinary())))
			merged.Merge(&sent)
		}
		if !bytes.Equal(merged.Codebook(), codebookOf(docs...)) {
			t.Fatal("the codebooks differ")
		}
	}
}

func TestWhatCouldNotBeReadBackIsNotPacked(t *testing.T) {
	for _, batch := range []*document.Batch{batchOf(words("\xff", "a")), batchOf(words("", "\xff")), document.NewBatch(document.Record{Text: "no tokens"})} {
		if _, err := packerOf().PackBatch(batch); err == nil {
			t.Errorf("%+v was packed", batch.Doc(0).Record())
		}
	}
}

func FuzzUnpack(f *testing.F) {
	docs := randomDocs(rand.New(rand.NewPCG(3, 3)))
	p := packerOf(docs...)
	for doc := range batchOf(append(docs, words("a", "b"))...).Docs() {
		f.Add(must(p.Pack(nil, doc)))
	}
	f.Fuzz(func(t *testing.T, record []byte) {
		if doc, err := p.Unpack(record); err == nil {
			if again := must(p.Unpack(must(p.Pack(nil, doc)))); !reflect.DeepEqual(plain(again), plain(doc)) {
				t.Errorf("%v came back as %v", plain(doc), plain(again))
			}
		}
	})
}
