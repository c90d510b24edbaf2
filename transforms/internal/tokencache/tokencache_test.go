package tokencache

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/testing/doctest"
	"github.com/corpuspack/corpuspack/tokenizer"
	"github.com/corpuspack/corpuspack/vocab"
)

// tokenizes checks that the cache gives what the tokenizer would, and reports whether it called that.
func tokenizes(t *testing.T, c *Cache, fingerprint string, texts ...string) (called bool) {
	t.Helper()
	rules, _ := tokenizer.Load("en")
	batch := document.NewBatch()
	for _, text := range texts {
		batch.Append(document.Record{ID: fingerprint, Text: text})
	}
	got, err := c.Tokenize(fingerprint, batch, func(batch *document.Batch) (*document.Batch, error) {
		called = true
		return tokenizer.New(rules).TokenizeBatch(batch)
	})
	want, _ := tokenizer.New(rules).TokenizeBatch(batch)
	if err != nil || got.CheckTokens() != nil || !slices.Equal(doctest.DescribeBatches(got), doctest.DescribeBatches(want)) {
		t.Fatalf("the tokens of %.50q differ: %v", texts, err)
	}
	return called
}

func TestKeptTokensAreUsedOnceForTheSameTextsAndTokenizer(t *testing.T) {
	var c Cache
	defer c.Close()
	texts := []string{"I can't.", "", "Go  on"}
	tokenizes(t, &c, "en", "before")
	c.Keep(true)
	tokenizes(t, &c, "en", texts...)
	tokenizes(t, &c, "en", "another")
	c.Keep(false)
	got := []bool{
		tokenizes(t, &c, "en", "before"), tokenizes(t, &c, "de", texts...), tokenizes(t, &c, "en", "I can't.", "Go", "  on"),
		tokenizes(t, &c, "en", texts...), tokenizes(t, &c, "en", texts...), tokenizes(t, &c, "en", "another"),
	}
	if want := []bool{true, true, true, false, true, false}; !slices.Equal(got, want) {
		t.Errorf("the tokenizer was called: %v, want %v", got, want)
	}
}

func TestWithoutATemporaryFileTextsAreTokenizedAgain(t *testing.T) {
	long := strings.Repeat("x", 17<<20)
	for folder, again := range map[string]bool{t.TempDir(): false, filepath.Join(t.TempDir(), "missing"): true} {
		t.Setenv("TMPDIR", folder)
		var c Cache
		c.Keep(true)
		tokenizes(t, &c, "en", long)
		c.Keep(false)
		if called := tokenizes(t, &c, "en", long); called != again {
			t.Errorf("in %s the tokenizer was called again: %v", folder, called)
		}
	}
}

func TestOneBatchCannotPassTheLimit(t *testing.T) {
	defer func(most int64) { maxBytes = most }(maxBytes)
	const size = 4 + 10*4 + 10
	tokens := &document.Tokens{Lexemes: vocab.NewLexemes(0), Ends: []uint32{10}, Words: make([]uint32, 10), Spaces: make([]bool, 10)}
	for limit, want := range map[int64]int64{size: size, size - 1: 0} {
		maxBytes = limit
		c := Cache{keeping: true}
		if c.put(key{}, columnsOf(tokens)); c.file.Size() != want {
			t.Errorf("under a limit of %d bytes, it keeps %d", limit, c.file.Size())
		}
	}
}
