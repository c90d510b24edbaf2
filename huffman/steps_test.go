package huffman

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/testing/doctest"
)

func examplePacker(t testing.TB) *Packer {
	t.Helper()
	file, err := os.ReadFile("testdata/v2-example.codebook")
	if err != nil {
		t.Fatal(err)
	}
	p, err := NewPacker(file)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// A recordWriter writes any steps at all, under the example's codebook.
type recordWriter struct {
	batchEncoder
	book    *phrasebook
	context uint32
}

func newRecordWriter(p *Packer) *recordWriter {
	w := &recordWriter{batchEncoder: batchEncoder{encoder: p.encoder()}, book: p.coding.(*phraseCoding).parsers.Get().(*parser).phrasebook}
	w.writeBytes(idModel, "")
	w.writeBytes(metaModel, "")
	return w
}

// member writes a step of the group whose first member is the word "be".
func (w *recordWriter) member(n uint32, space bool) *recordWriter {
	c := w.book.entries[1]
	w.book.writeStep(&w.w, w.context, symbolOf(uint32(c.step), space), n, uint(c.bits))
	w.context = uint32(c.context)
	return w
}

func (w *recordWriter) match(length, distance uint32, space bool) *recordWriter {
	step, extraBits := matchStep(length, distance)
	w.book.writeStep(&w.w, w.context, symbolOf(step, space), distance-1<<extraBits, uint(extraBits))
	if length >= longMatch {
		w.w.writeNumber(int(length - longMatch))
	}
	w.context = contextAfterMatch(length)
	return w
}

func (w *recordWriter) spell() *recordWriter {
	w.book.writeStep(&w.w, w.context, 2*spellStep, 0, 0)
	w.context = plainContext
	return w
}

func (w *recordWriter) end(finalSpace bool, spelled ...string) []byte {
	w.book.writeStep(&w.w, w.context, symbolOf(endStep, finalSpace), 0, 0)
	for _, word := range spelled {
		w.writeBytes(spellingModel, word)
	}
	w.w.writeNumber(0)
	return w.w.finish()
}

var details = []document.Detail{document.Everything, document.TextOnly, document.WordsOnly}

func TestStepsThatNoPackerWrites(t *testing.T) {
	p := examplePacker(t)
	steps := func() *recordWriter { return newRecordWriter(p) }
	for name, c := range map[string]struct {
		record []byte
		want   string // or empty, if it is refused
	}{
		"a match that overlaps itself":   {steps().member(0, false).match(3, 1, true).end(false), "be be be be"},
		"a long one":                     {steps().spell().member(0, true).match(5, 2, false).end(true, "x"), "x bex bex bex "},
		"each member of a group":         {steps().member(3, false).member(2, true).member(1, false).member(0, true).end(false), "to ornot be"},
		"the longest":                    {steps().member(0, false).match(maxMatch, 1, false).end(false), strings.Repeat("be", 1+maxMatch)},
		"a longer one":                   {steps().member(0, false).match(maxMatch+1, 1, false).end(false), ""},
		"a length near 2^31":             {steps().member(0, false).match(1<<31-1, 1, false).end(false), ""},
		"a match at the start":           {steps().match(1, 1, false).end(false), ""},
		"a match from before the start":  {steps().member(0, false).match(2, 2, false).end(false), ""},
		"a long match from there":        {steps().member(0, false).match(9, 2, false).end(false), ""},
		"the greatest distance":          {steps().member(0, false).match(1, 1<<distanceSizes-1, false).end(false), ""},
		"a space before the first token": {steps().member(0, true).end(false), ""},
		"a space without a token":        {steps().end(true), ""},
		"an empty word":                  {steps().spell().end(false, ""), ""},
		"a word that is not UTF-8":       {steps().spell().end(false, "\xC3"), ""},
		"a word that is not spelled":     {steps().spell().spell().spell().spell().spell().end(false, "x"), ""},
	} {
		for _, detail := range details {
			b := &Buffer{detail: detail}
			if err := p.UnpackInto(b, c.record); (err != nil) != (c.want == "") {
				t.Errorf("%s, at detail %d: got %v", name, detail, err)
			} else if err == nil && detail != document.WordsOnly && string(b.text) != c.want {
				t.Errorf("%s: got %.50q", name, b.text)
			}
		}
	}
}

func TestMatchesCannotPassTheLimit(t *testing.T) {
	const limit, matches = 100_000, 50_000
	p := examplePacker(t)
	manySymbols, longWords := newRecordWriter(p).member(0, false), newRecordWriter(p).spell()
	for range matches {
		manySymbols.match(maxMatch, 1, false)
	}
	for name, record := range map[string][]byte{"symbols": manySymbols.end(false), "text": longWords.match(maxMatch, 1, false).end(false, strings.Repeat("x", 5000))} {
		b := new(Buffer)
		ok := b.decode(p, record, limit)
		if held := cap(b.decoded.symbols) + cap(b.text) + cap(b.words); ok || held > 2*limit {
			t.Errorf("too many %s: got %v, after making room for %d", name, ok, held)
		}
	}
	exact := newRecordWriter(p).member(0, false).match(99, 1, false).end(false)
	if !new(Buffer).decode(p, exact, 200) || new(Buffer).decode(p, exact, 199) {
		t.Error("the limit is not that of the text's bytes")
	}
}

// skewedBatch has common words, phrases, repeats and words of one document.
func skewedBatch(random *rand.Rand, documents int) *document.Batch {
	b := document.NewBuilder()
	for range documents {
		var words []string
		for number, length := 0, random.IntN(300); len(words) < length; {
			switch number = (number*7 + random.IntN(1<<random.IntN(11))) % 2000; {
			case number%13 == 1 && len(words) > 0:
				from := random.IntN(len(words))
				words = append(words, words[from:min(from+1+random.IntN(6), len(words))]...)
			case number%29 == 2:
				words = append(words, fmt.Sprint("rare-word-number-", random.Uint32()))
			default:
				words = append(words, fmt.Sprint([]string{"w", "W", "", "."}[number%4], number))
			}
		}
		for _, word := range words {
			b.Add(document.Token{Text: word, Space: len(word)%4 != 0})
			if random.IntN(9) == 0 {
				b.Set(document.Lemma, word[:1+random.IntN(len(word))])
			}
		}
		b.End(fmt.Sprint(random.Uint32()), "", document.Extras{})
	}
	return b.Batch()
}

func FuzzCommonStepsEqualTheirTwinAndTheGeneralWay(f *testing.F) {
	batch := skewedBatch(rand.New(rand.NewPCG(1, 2)), 300)
	counts, _ := CountBatch(batch)
	p, _ := NewPacker(counts.Codebook())
	for n := range 40 {
		record, _ := p.Pack(nil, batch.Doc(n))
		f.Add(record, uint8(n*7), uint8(n))
	}
	s := p.coding.(*phraseCoding).reader()
	f.Fuzz(func(t *testing.T, record []byte, room, context uint8) {
		start := func() *stepCursor {
			before := append(make([]uint32, 0, 100+int(room)), make([]uint32, 100)...)
			for i := range before {
				before[i] = uint32(3 * i)
			}
			return &stepCursor{new(bitReader).reset(record), before, uint32(context % classCount), 2 * s.firstSpelled, p.dictionary.texts().cells}
		}
		fast, twin, general := start(), start(), start()
		s.takeCommon(fast)
		s.takeCommonGo(twin)
		for general.at < twin.at && s.take(general, s.steps.read(general.bitReader, general.context)) {
			continue
		}
		for _, c := range []*stepCursor{fast, general} {
			if c.at != twin.at || c.context != twin.context || c.nextSpelled != twin.nextSpelled || !slices.Equal(c.symbols, twin.symbols) {
				t.Errorf("got %v at bit %d, want %v at bit %d", c.symbols[100:], c.at, twin.symbols[100:], twin.at)
			}
		}
	})
}

// The file holds skewedBatch under this seed, and has every kind of step.
func TestVersion2OfPhrasesAndMatchesOpens(t *testing.T) {
	data, err := os.ReadFile("testdata/v2-skewed.pack")
	file, loadErr := Load(data)
	if err != nil || loadErr != nil {
		t.Fatal(err, loadErr)
	}
	p, err := NewPacker(file.Codebook())
	if err != nil || len(p.dictionary.phrases) == 0 {
		t.Fatal(err)
	}
	got, err := doctest.DescribeAll(document.Each(file.Batches(p)))
	if err != nil || !slices.Equal(got, doctest.DescribeBatches(skewedBatch(rand.New(rand.NewPCG(9, 9)), 120))) {
		t.Errorf("the documents differ: %v", err)
	}
}

func TestPairTable(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, pairs := range []int{0, 1, 30, 29_000} {
		table, want := newPairTable(pairs), map[[2]uint32]uint32{}
		for range pairs {
			key, value := [2]uint32{1 + random.Uint32N(300), random.Uint32N(1 << random.IntN(pairBits+1))}, 1+random.Uint32N(1<<valueBits-1)
			table.set(key[0], key[1], value)
			want[key] = value
		}
		for key := range want {
			for _, key := range [][2]uint32{key, {key[0], key[1] ^ 1}, {0, key[1]}} {
				if got := table.get(key[0], key[1]); got != want[key] {
					t.Fatalf("%v: got %d, want %d", key, got, want[key])
				}
			}
		}
	}
}
