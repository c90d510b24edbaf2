package huffman_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/huffman"
)

func TestWordPartsHaveThePhraseAndItsContext(t *testing.T) {
	leftOut, occurrences := 0, 0
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 2))
		docs := randomDocs(random)
		p := packerOf(slices.Concat(docs[:len(docs)/2], docs[:len(docs)/2], randomDocs(random))...)
		file := must(huffman.Load(must(p.PackBatch(batchOf(docs...)))))
		for round := range min(len(docs), 4) {
			focus := huffman.Focus{Lower: random.IntN(2) == 0, Context: random.IntN(4)}
			spell := func(tokens []plainToken) (words []string) {
				for _, token := range tokens {
					if words = append(words, token.Text); focus.Lower {
						words[len(words)-1] = strings.ToLower(token.Text)
					}
				}
				return words
			}
			if tokens := docs[random.IntN(len(docs))].Tokens; len(tokens) > 0 && round != 1 {
				tokens = tokens[random.IntN(len(tokens)):]
				focus.Words = spell(tokens[:min(1+random.IntN(3), len(tokens))])
			}
			got := readWords(t, file, p, focus)
			for n, want := range docs {
				words, isNeeded := spell(want.Tokens), make([]bool, len(want.Tokens))
				for i := range words {
					if end := i + len(focus.Words); end <= len(words) && slices.Equal(words[i:end], focus.Words) {
						occurrences++
						for near := max(i-focus.Context, 0); near < min(max(end, i+1)+focus.Context, len(words)); near++ {
							isNeeded[near] = true
						}
					}
				}
				for i, token := range want.Tokens {
					if isGiven := i < len(got[n].Tokens) && got[n].Tokens[i].Text != ""; !isGiven && !isNeeded[i] {
						leftOut++
					} else if !isGiven || got[n].Tokens[i].Text != token.Text || got[n].Tokens[i].Space != token.Space || got[n].ID != want.ID {
						t.Fatalf("seed %d, %+v: token %d of document %d is wrong, or missing", seed, focus, i, n)
					}
				}
			}
		}
	}
	if leftOut == 0 || occurrences == 0 {
		t.Errorf("%d tokens were left out around %d occurrences", leftOut, occurrences)
	}
}

func readWords(t *testing.T, file *huffman.File, p *huffman.Packer, focus huffman.Focus) (docs []plainDoc) {
	t.Helper()
	for _, part := range file.WordParts(p, focus) {
		for batch, err := range part {
			if err != nil {
				t.Fatal(err)
			}
			for doc := range batch.Docs() {
				d := plainDoc{ID: strings.Clone(doc.ID())}
				for _, token := range doc.Tokens() {
					d.Tokens = append(d.Tokens, plainToken{Text: token.Text, Space: token.Space})
				}
				docs = append(docs, d)
			}
		}
	}
	return docs
}
