//go:build oracle

package dedup_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
)

// readTexts returns every nth text of a corpus.
func readTexts(t *testing.T, path string, options input.Options, nth int) (texts []string) {
	t.Helper()
	plan, err := input.NewPlan(t.Context(), []string{path}, options)
	if err != nil {
		t.Fatal(err)
	}
	number := 0
	for doc, err := range document.Each(plan.Batches(t.Context())) {
		if err != nil {
			t.Fatal(err)
		}
		if number%nth == 0 {
			texts = append(texts, doc.Text())
		}
		number++
	}
	return texts
}

// withPlanted adds chains of near copies at random places. Each is an edit of the one before, so the ends of a chain are far apart.
func withPlanted(texts []string, chains int) []string {
	const chainLength, wordsPerEdit = 6, 60
	random := rand.New(rand.NewPCG(1, 2))
	sources := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return len(text) < 100 || len(text) > 3000 })
	for range chains {
		words := strings.Fields(sources[random.IntN(len(sources))])
		for range chainLength {
			for range 1 + len(words)/wordsPerEdit {
				words[random.IntN(len(words))] = words[random.IntN(len(words))]
			}
			texts = slices.Insert(texts, random.IntN(len(texts)), strings.Join(words, " "))
		}
	}
	return texts
}

// writeTexts returns the path of a file as duplicates.py reads it.
func writeTexts(t *testing.T, texts []string) string {
	t.Helper()
	var lines bytes.Buffer
	for _, text := range texts {
		if err := json.NewEncoder(&lines).Encode(text); err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(t.TempDir(), "texts.jsonl")
	if err := os.WriteFile(path, lines.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}
