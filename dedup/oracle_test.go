//go:build oracle

package dedup_test

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"golang.org/x/text/unicode/rangetable"

	"github.com/corpuspack/corpuspack/dedup"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/testing/oracle"
	"github.com/corpuspack/corpuspack/internal/view"
)

// compareWithDatatrove returns how many documents are copies, and how many of those share no band with the earliest of their cluster.
func compareWithDatatrove(t *testing.T, texts []string, language string, m dedup.MinHash) (copies, chained int) {
	t.Helper()
	signer := newSigner(t, m)
	var want struct {
		Signatures []string
		Earliest   []int
	}
	oracle.Ask(t, &want, "duplicates.py", "minhash", writeTexts(t, texts), language, strconv.Itoa(signer.NGram), strconv.Itoa(signer.Bands), strconv.Itoa(signer.BandSize))

	digests, keys := make([]string, len(texts)), make([][]dedup.Key, len(texts))
	for i, signature := range signer.Signatures(newTokenizer(t, language), batchOf(texts...)) {
		digests[i] = fmt.Sprintf("%.8x", sha256.Sum256(view.Bytes(signature)))
		keys[i] = signer.AppendKeys(nil, signature)
	}
	for i, earliest := range earliestOfEach(t, keys) {
		if digests[i] != want.Signatures[i] || earliest != want.Earliest[i] {
			t.Fatalf("document %d, %.200q: signature %q and cluster %d, want %q and %d", i, texts[i], digests[i], earliest, want.Signatures[i], want.Earliest[i])
		}
		if earliest != i {
			copies++
		}
		if earliest != i && !slices.ContainsFunc(keys[i], func(key dedup.Key) bool { return slices.Contains(keys[earliest], key) }) {
			chained++
		}
	}
	t.Logf("%d documents, %d copies, %d of them only through a chain", len(texts), copies, chained)
	return copies, chained
}

// compareCorpus takes every nth document.
func compareCorpus(t *testing.T, path string, nth int) {
	t.Helper()
	texts := withPlanted(readTexts(t, path, input.Options{}, nth), 200)
	if copies, chained := compareWithDatatrove(t, texts, "en", dedup.MinHash{}); copies < 200 || chained < 20 {
		t.Errorf("%d copies and %d chains prove too little", copies, chained)
	}
}

func TestOracleShareOfCorpus(t *testing.T) { compareCorpus(t, oracle.Data(t, "bench"), 16) }

func declaration(t *testing.T, language string) []string {
	return readTexts(t, filepath.Join(oracle.Data(t, "languages"), language+".txt"), input.Options{DocPer: input.PerLine}, 1)
}

func TestOracleOtherLanguagesAndParameters(t *testing.T) {
	german := withPlanted(declaration(t, "de"), 20)
	compareWithDatatrove(t, german, "de", dedup.MinHash{Bands: 9, BandSize: 3, NGram: 2})

	var all []string
	files, _ := filepath.Glob(filepath.Join(oracle.Data(t, "languages"), "*.txt"))
	for _, file := range files {
		all = append(all, declaration(t, strings.TrimSuffix(filepath.Base(file), ".txt"))...)
	}
	compareWithDatatrove(t, append(all, oddTexts(5000)...), "en", dedup.MinHash{Bands: 20, BandSize: 5, NGram: 1})
}

// oddTexts run together what normalizing and tokenizing treat specially.
func oddTexts(count int) (texts []string) {
	pieces := []string{
		"a", "Z", "cannot", "Gonna", "dont", "km", "12", "٣", "１", ".", ",", "،", "٫", "⎖", " ", " ", "\n", "\u00a0", "\u2000", "\x1c", "\u0085",
		"'", ":", "’", "‘", "£", "°", "c", "Σ", "Α", "İ", "ß", "é", "\u0301", "\u0316", "\u034f", "\U0001d165", "\U0001d16d", "\u1b44", "\u302e",
		"≠", "\u037e", "\u1fef", "한", "\u00ad", "\u200b", "😀", "\u2329", "\u3008", "\u0f73", "K",
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range count {
		var text strings.Builder
		for range random.IntN(16) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		texts = append(texts, text.String())
	}
	return texts
}

func TestOracleNormalize(t *testing.T) {
	texts := oddTexts(100_000)
	// Python 3.11 lacks the characters that are new in Unicode 15.0, which we have as 3.12 does.
	older, newer := rangetable.Assigned("13.0.0"), rangetable.Assigned("15.0.0")
	for r := range rune(0x30000) {
		isDisputed := unicode.Is(newer, r) && !unicode.Is(older, r) && unicode.IsMark(r)
		if !isDisputed && !unicode.Is(unicode.Cs, r) {
			texts = append(texts, fmt.Sprintf("%ca%[1]c 1%[1]c2 %[1]c", r))
		}
	}
	var want []string
	oracle.Ask(t, &want, "duplicates.py", "normalize", writeTexts(t, texts))
	for i, text := range texts {
		if got := dedup.Normalize(text); got != want[i] {
			t.Fatalf("%+q gives %+q, want %+q", text, got, want[i])
		}
	}
}

func TestOracleOverlaps(t *testing.T) {
	texts := readTexts(t, filepath.Join(oracle.Data(t, "bench"), "newswire.jsonl.zst"), input.Options{}, 8)
	var tests []string
	for i := 0; i < len(texts); i += 3 {
		if words := strings.Fields(texts[i]); len(words) > 30 {
			tests = append(tests, strings.ToUpper(strings.Join(words[10:][:9+i%7], "  ")))
		}
	}
	var want []bool
	oracle.Ask(t, &want, "duplicates.py", "overlap", writeTexts(t, texts), writeTexts(t, tests))

	var index dedup.Index
	english := newTokenizer(t, "en")
	if err := index.Add(english, batchOf(tests...)); err != nil {
		t.Fatal(err)
	}
	got, count := make([]bool, len(texts)), 0
	for i, overlap := range index.Overlaps(english, batchOf(texts...)) {
		got[i] = !overlap.IsWhole // datatrove passes over short texts
		count++
	}
	if !slices.Equal(got, want) || count < len(tests)/3 {
		t.Errorf("%d of %d documents overlap %d texts, and they are not datatrove's", count, len(texts), len(tests))
	}
}
