package tokenizer

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

func TestTheLoopsEqualTheirTwinsInGo(t *testing.T) {
	random, tokenizer := rand.New(rand.NewPCG(5, 6)), newTokenizer(englishRules(t), 1000, 16)
	hits := 0
	for range 2000 {
		text := randomText(random)
		c := new(chunker)
		for c.reset(text); !c.done(); {
			before := *c
			chunks := c.appendNext(nil, tokenizer.cache)
			twin, want := *c, make([]chunk, len(chunks))
			twin.at, twin.start = before.at, before.start
			blocks := twin.blocks[:min((len(text)-twin.at)/blockBytes+1, windowBlocks)]
			for _, i := range twin.longs[:makeKeysGo(&twin, blocks, want, tokenizer.cache.buckets)] {
				want[i].key = longKey(text[want[i].start:want[i].end])
				want[i].hash = want[i].key.hash()
			}
			if !slices.Equal(chunks, want) || c.start != twin.start {
				t.Fatalf("%q: got the chunks %v, want %v", text, chunks, want)
			}
			for i := range chunks {
				hits += compareHits(t, chunks[i:], tokenizer.cache.buckets)
			}
		}
		mustTokenize(t, tokenizer, text) // which changes the cache
	}
	if hits < 1000 {
		t.Errorf("only %d chunks were found in the cache", hits)
	}
}

func compareHits(t *testing.T, chunks []chunk, buckets []cacheBucket) int {
	got, want, twinBuckets := make([]token, inlineTokens*len(chunks)+1), make([]token, inlineTokens*len(chunks)+1), slices.Clone(buckets)
	tokens, hits := copyHits(got, chunks, buckets)
	wantTokens, wantHits := copyHitsGo(want, chunks, twinBuckets)
	if hits != wantHits || !slices.Equal(got[:tokens], want[:wantTokens]) || !slices.Equal(buckets, twinBuckets) {
		t.Fatalf("%d hits gave %v, and in Go %d gave %v", hits, got[:tokens], wantHits, want[:wantTokens])
	}
	return hits
}

// Both passes take several documents together, and a special case such as :) must not be joined across two.
func TestADocumentsTokensDoNotDependOnItsBatch(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	together, alone := newTokenizer(englishRules(t), 200, 64), New(englishRules(t))
	for range 100 {
		batch := document.NewBatch()
		for range random.IntN(60) {
			texts := []string{"", ":", ")", "x:)", "x:)", randomText(random), strings.Repeat("x:) ", groupChunks-1+random.IntN(3))}
			batch.Append(document.Record{Text: texts[random.IntN(len(texts))]})
		}
		tokenized, err := together.TokenizeBatch(batch)
		if err != nil {
			t.Fatal(err)
		}
		for doc := range tokenized.Docs() {
			if want := show(mustTokenize(t, alone, doc.Text())); show(doc) != want {
				t.Fatalf("%q: got %q, want %q", doc.Text(), show(doc), want)
			}
		}
	}
}

func TestAFaultNamesItsDocumentAndLeavesNothingBehind(t *testing.T) {
	tokenizer := New(englishRules(t))
	_, err := tokenizer.TokenizeBatch(document.NewBatch(
		document.Record{ID: "first", Text: "unseen words,"}, document.Record{ID: "second", Text: "a \xff"}, document.Record{ID: "third", Text: "\xfe"}))
	if err == nil || !strings.HasPrefix(err.Error(), `document "second": the text is not valid UTF-8`) {
		t.Errorf("got %v", err)
	}
	if got := show(mustTokenize(t, tokenizer, "unseen words,")); got != "unseen␣¦words¦," {
		t.Errorf("afterwards, got %q", got)
	}
}

// A new generation renumbers the words of the chunks that it keeps. Those chunks must then give the same words, norms and rejoined cases.
func TestKeptChunksGiveTheSameTokensInEveryGeneration(t *testing.T) {
	lexicon := must(vocab.NewLexicon("en"))
	must(0, must(lexicon.Add("w1")).SetNorm("one"))
	rules := must(englishRules(t).WithLexicon(lexicon))
	random, uncached, tokenizer := rand.New(rand.NewPCG(9, 10)), NewExplainer(rules), newTokenizer(rules, 200, 128)
	forms := []string{"w%d", "w%d", "(w%d)", "w%d's", "w%d:)", "w%d-w%[1]d,w%[1]d", "a-chunk-that-is-long-%d"}
	generations := 0
	for range 300 {
		var text strings.Builder
		for range 300 {
			fmt.Fprintf(&text, forms[random.IntN(len(forms))]+" ", random.IntN(1<<random.IntN(14)))
		}
		if tokenizer.words.IsFull() {
			generations++
		}
		want, _, err := uncached.Explain(document.NewBatch(document.Record{Text: text.String()}))
		if got := show(mustTokenize(t, tokenizer, text.String())); got != show(must(want, err).Doc(0)) {
			t.Fatalf("in generation %d, got %q, want %q", generations, got, show(want.Doc(0)))
		}
	}
	if generations < 20 {
		t.Errorf("there were only %d generations", generations)
	}
}

func TestChunksThatRecurOutliveAGeneration(t *testing.T) {
	tokenizer := newTokenizer(englishRules(t), 100, 16)
	var rare strings.Builder
	for i := range 200 {
		fmt.Fprintf(&rare, "rare%d ", i)
	}
	for _, text := range []string{"", rare.String() + "common,"} {
		mustTokenize(t, tokenizer, "common, "+text)
	}
	tokenizer.forgetRareWords()
	c := new(chunker)
	c.reset("common,")
	_, hits := copyHits(make([]token, inlineTokens+1), c.appendNext(nil, tokenizer.cache), tokenizer.cache.buckets)
	if got := show(mustTokenize(t, tokenizer, "common,")); hits != 1 || got != "common¦," || tokenizer.words.IsFull() {
		t.Errorf("%d chunks were kept, and gave %q", hits, got)
	}
}
