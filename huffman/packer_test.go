package huffman_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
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
	file := must(huffman.Load(pack))
	must(0, file.Verify(p))
	for i := range docs {
		want, text, words := batch.Doc(i), must(file.GetDetail(p, i, document.TextOnly)), must(file.GetDetail(p, i, document.WordsOnly))
		alone, _ := words.Batch()
		var spelled strings.Builder
		for n, word := range alone.Tokens().Words {
			if spelled.WriteString(alone.Tokens().Lexemes.Text(word)); alone.Tokens().Spaces[n] {
				spelled.WriteByte(' ')
			}
		}
		if text.Record() != want.Record() || words.ID() != want.ID() || words.Len() != want.Len() || spelled.String() != want.Text() {
			t.Fatalf("%.200v comes back as the text %.200v and the words %.200q", want.Record(), text.Record(), spelled.String())
		}
	}
}

func TestAnyDocumentsUnderAnyCodebook(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 14))
	other := packerOf() // every attribute's code has one symbol
	version1 := must(huffman.NewPacker(must(os.ReadFile("testdata/annotated.codebook"))))
	for range 30 {
		docs := randomDocs(random)
		own := packerOf(docs...)
		checkRoundTrip(t, own, docs...)
		checkRoundTrip(t, other, docs...)
		checkRoundTrip(t, version1, docs...)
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

func TestPhrasesAndMatchesPay(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	size := func(p *huffman.Packer, text string) int {
		return len(must(p.Pack(nil, batchOf(words("", text)).Doc(0))))
	}
	// Each of 64 sayings has words of its own.
	var sayings, backwards string
	docs := make([]plainDoc, 100)
	for i := range docs {
		sayings, backwards = "", ""
		for _, n := range random.Perm(64)[:32] {
			sayings += fmt.Sprintf("a%d b%[1]d c%[1]d d%[1]d ", n)
			backwards += fmt.Sprintf("d%d c%[1]d b%[1]d a%[1]d ", n)
		}
		docs[i] = words(fmt.Sprint(i), sayings)
	}
	p := packerOf(docs...)
	if once, unknown := size(p, sayings), size(p, backwards); once > 36 || unknown < 4*once {
		t.Errorf("32 sayings of 64 take %d bytes, and backwards %d", once, unknown)
	}
	for _, text := range []string{backwards, "a-word-that-has-to-be-spelled "} {
		if once, often := size(p, text), size(p, strings.Repeat(text, 5)); often > once+8 {
			t.Errorf("%.30q takes %d bytes, and five times %d", text, once, often)
		}
	}
	if got := size(p, strings.Repeat("=", 1000)); got > 20 {
		t.Errorf("a rule of 1000 bytes takes %d", got)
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
	skewed := must(huffman.Load(must(os.ReadFile("testdata/v2-skewed.pack"))))
	packers := []*huffman.Packer{packerOf(docs...), must(huffman.NewPacker(skewed.Codebook())), must(huffman.NewPacker(must(os.ReadFile("testdata/annotated.codebook"))))}
	for i, p := range packers {
		for doc := range batchOf(append(docs, words("a", "b"), plain(must(skewed.Get(packers[1], i))))...).Docs() {
			f.Add(uint8(i), must(p.Pack(nil, doc)))
		}
	}
	f.Fuzz(func(t *testing.T, codebook uint8, record []byte) {
		p := packers[int(codebook)%len(packers)]
		if doc, err := p.Unpack(record); err == nil && doc.Len() < 10_000 {
			if again := must(p.Unpack(must(p.Pack(nil, doc)))); !reflect.DeepEqual(plain(again), plain(doc)) {
				t.Errorf("%v came back as %v", plain(doc), plain(again))
			}
		}
	})
}
