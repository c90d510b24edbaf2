package dedup_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/dedup"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/tokenizer"
)

func newTokenizer(t testing.TB, language string) *tokenizer.Tokenizer {
	t.Helper()
	rules, err := tokenizer.Load(language)
	if err != nil {
		t.Fatal(err)
	}
	return tokenizer.New(rules)
}

func newSigner(t testing.TB, m dedup.MinHash) *dedup.Signer {
	t.Helper()
	signer, err := dedup.NewSigner(m)
	if err != nil {
		t.Fatal(err)
	}
	return signer
}

func batchOf(texts ...string) *document.Batch {
	batch := &document.Batch{}
	for _, text := range texts {
		batch.Append(document.Record{Text: text})
	}
	return batch
}

// earliestOfEach takes the keys of each document, and returns the earliest document of its cluster.
func earliestOfEach(t *testing.T, keys [][]dedup.Key) (earliest []int) {
	t.Helper()
	check := func(errs ...error) {
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	linker, clusters := dedup.NewLinker(t.TempDir()), dedup.NewClusters(int64(len(keys)), t.TempDir())
	defer linker.Close()
	defer clusters.Close()
	for i := range keys {
		earliest = append(earliest, i)
		for _, key := range keys[i] {
			check(linker.Add(key, uint32(i)))
		}
	}
	for link, err := range linker.Links(t.Context()) {
		check(err, clusters.Join(link.Copy, link.Earlier))
	}
	for link, err := range clusters.Copies(t.Context()) {
		check(err)
		earliest[link.Copy] = int(link.Earlier)
	}
	return earliest
}

func TestNormalize(t *testing.T) {
	for text, want := range map[string]string{
		" The  Café's\n3.14, 1,000,000 (x2)! ": "the cafe s 0 0 0 x0",
		"ΟΔΟΣ ΟΔΟΣ.Α İ":                        "οδος οδοσ α i",
		"a \u0301 b ≠ ٣٫٥ ‘c’":                 "a  b = 0 ‘c",
		"a\U0001d16d\u0301\U0001d165":          "a\U0001d165\U0001d16d",
		"...":                                  "",
	} {
		if got := dedup.Normalize(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestSignatures(t *testing.T) {
	signer := newSigner(t, dedup.MinHash{})
	got := map[int]string{}
	for i, signature := range signer.Signatures(newTokenizer(t, "en"), batchOf("Only four words here.", "We cannot pay £5.", "WE CAN NOT PAY £ 12")) {
		got[i] = fmt.Sprint(len(signature), signature[0], signature[111])
	}
	const want = "112 238854001303208328 477219466787800927" // from datatrove
	if !maps.Equal(got, map[int]string{1: want, 2: want}) {
		t.Errorf("got %v, want %s for the last two", got, want)
	}
}

func TestParametersOutOfRange(t *testing.T) {
	for _, m := range []dedup.MinHash{{Bands: -1}, {Bands: 501}, {BandSize: 65}, {NGram: 101}} {
		if _, err := dedup.NewSigner(m); err == nil {
			t.Errorf("%+v was taken", m)
		}
	}
}

func TestAChainIsOneCluster(t *testing.T) {
	a, b, c := dedup.ExactKey("a"), dedup.ExactKey("b"), dedup.ExactKey("c")
	if got, want := earliestOfEach(t, [][]dedup.Key{{c}, {a}, {b}, nil, {a, b}, {c}}), []int{0, 1, 1, 3, 1, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestIndex(t *testing.T) {
	const twelve = "one two three four five six seven eight nine ten eleven twelve"
	english := newTokenizer(t, "en")
	var index dedup.Index
	if err := errors.Join(index.Add(english, batchOf("Who wrote Hamlet?", ":)")), index.Add(english, batchOf("zero "+twelve, twelve))); err != nil {
		t.Fatal(err)
	}
	got := maps.Collect(index.Overlaps(english, batchOf(
		"Count: "+strings.ToUpper(twelve)+", and stop.", strings.TrimSuffix(twelve, " twelve")+" and stop",
		"who wrote hamlet", "He asked who wrote Hamlet.", ":)", ":(",
	)))
	if want := map[int]dedup.Overlap{0: {Text: 2}, 2: {Text: 0, IsWhole: true}, 4: {Text: 1, IsWhole: true}}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAShortTextIsFoundWholeInsideADocument(t *testing.T) {
	english := newTokenizer(t, "en")
	var index dedup.Index
	if err := index.Add(english, batchOf("What is the capital of France?", "What is the capital of the state of Ohio?", "Who wrote the Iliad?", "One is less than two.")); err != nil {
		t.Fatal(err)
	}
	got := maps.Collect(index.Overlaps(english, batchOf(
		"A quiz for all the family. WHAT is the capital of France? It is Paris, as all of you know.", "So what is the capital of the state of Ohio",
		"What is the capital of Spain? Not France.", "What is the capital of the state of", "Guess who wrote the Iliad.", "who wrote the iliad", "one is less than two",
	)))
	if want := map[int]dedup.Overlap{0: {IsWhole: true}, 1: {Text: 1, IsWhole: true}, 5: {Text: 2, IsWhole: true}, 6: {Text: 3, IsWhole: true}}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// A pickyTokenizer fails on any batch that has a certain word.
type pickyTokenizer struct{ dedup.Tokenizer }

func (p pickyTokenizer) TokenizeBatch(batch *document.Batch) (*document.Batch, error) {
	for doc := range batch.Docs() {
		if strings.Contains(doc.Text(), "bad") {
			return nil, errors.New("too many steps")
		}
	}
	return p.Tokenizer.TokenizeBatch(batch)
}

func TestATextThatCannotBeTokenizedIsDividedAtSpaces(t *testing.T) {
	var signed []int
	picky := pickyTokenizer{newTokenizer(t, "en")}
	for i := range newSigner(t, dedup.MinHash{NGram: 3}).Signatures(picky, batchOf("we cannot", "bad cannot", "a bad one")) {
		signed = append(signed, i)
	}
	if !slices.Equal(signed, []int{0, 2}) {
		t.Errorf("the documents %v have three words, want 0 and 2", signed)
	}
}
