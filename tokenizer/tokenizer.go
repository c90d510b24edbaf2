// Package tokenizer splits text into the tokens that spaCy would make.
//
// The first pass cuts the text at whitespace, and each chunk at its prefixes,
// suffixes and infixes, unless it is a special case. Its result depends on the
// chunk alone, so it is cached. The second pass looks over the whole document
// for special cases that the first has cut apart, and joins them again.
//
// Under en and xx, time is linear in the length of the text. Any rules have a
// budget of steps for each chunk, and give an error past it.
package tokenizer

import (
	"fmt"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

const (
	// wordLimit is enough for the words that recur in a large corpus.
	wordLimit = 200_000
	// maxBatchText keeps the number of distinct words within a token's index bits.
	maxBatchText = 1 << 30
)

// A token is an index and flags. The index is into the tokenizer's words, or, if the
// token is normed, into the rules' table of normed words.
type token uint32

const (
	spaceFollows token = 1 << (31 - iota)
	// The next two let the second pass dismiss most tokens without a look-up.
	opensPattern
	continuesPattern
	normed
	indexBits = normed - 1
)

// A Tokenizer applies [Rules]. It serves one goroutine at a time and holds about
// 20 MB of caches, so make one for each and keep it. No result depends on the caches.
type Tokenizer struct {
	rules    *Rules
	splitter *splitter
	words    *vocab.BoundedStore
	pinned   uint32 // the number of words that are never forgotten
	maxWords int
	cache    *chunkCache
	oneByte  [utf8.RuneSelf]token // most affixes are

	// Scratch, reused from one call to the next.
	tokens   []token
	chunker  chunker
	group    group
	rejoin   rejoinScratch
	normedAt []int32
	inBatch  vocab.Selection

	causes []string // by token, when explaining
}

// New returns a tokenizer with empty caches.
func New(rules *Rules) *Tokenizer { return newTokenizer(rules, wordLimit, cacheBuckets) }

func newTokenizer(rules *Rules, maxWords, buckets int) *Tokenizer {
	t := &Tokenizer{
		rules:    rules,
		splitter: newSplitter(&rules.patterns, &rules.specials),
		words:    vocab.NewBoundedStore(maxWords),
		cache:    newChunkCache(buckets),
	}
	// The rules' own tokens then index these words too.
	for i := range uint32(rules.words.Lexemes().Len()) {
		t.words.AddLexeme(rules.words.Lexemes().At(i))
	}
	for b := range t.oneByte {
		t.oneByte[b] = rules.tokenFor(t.words.Add(string(rune(b))))
	}
	t.words.Pin()
	t.pinned, t.maxWords = uint32(t.words.Lexemes().Len()), maxWords
	return t
}

// MaxTokenSpan is [Rules.MaxTokenSpan] of the tokenizer's rules.
func (t *Tokenizer) MaxTokenSpan() int { return t.rules.MaxTokenSpan() }

// Tokenize returns the document for one text, which must be valid UTF-8.
func (t *Tokenizer) Tokenize(text string) (document.Doc, error) {
	batch, err := t.TokenizeBatch(document.NewBatch(document.Record{Text: text}))
	if err != nil {
		return document.Doc{}, err
	}
	return batch.Doc(0), nil
}

// TokenizeBatch returns a batch of the same documents, with tokens. It shares
// no memory with the tokenizer.
func (t *Tokenizer) TokenizeBatch(batch *document.Batch) (*document.Batch, error) {
	if batch.TextBytes() >= maxBatchText {
		return nil, fmt.Errorf("%d bytes of text are too many to tokenize at once; pass less than %d", batch.TextBytes(), maxBatchText)
	}
	if t.words.IsFull() {
		t.forgetRareWords()
	}
	ends, err := t.firstPass(batch)
	if err != nil {
		return nil, err
	}
	t.secondPass(ends)
	return batch.WithTokens(t.columns(ends)), nil
}

// forgetRareWords starts a new generation of words. The chunks in the first places of the cache, which are the ones that
// have recurred, are kept with their words, up to half the limit. So the common words do not have to be learned again.
func (t *Tokenizer) forgetRareWords() {
	kept, count := &t.inBatch, uint32(0)
	kept.Reset(t.words.Lexemes())
	t.cache.emptySpill()
	for i := range t.cache.buckets {
		bucket := &t.cache.buckets[i]
		if bucket[1] = (cacheEntry{}); int(count) > t.maxWords/2 {
			bucket[0] = cacheEntry{}
		}
		for j, tok := range bucket[0].tokens[:bucket[0].count] {
			if word := t.rules.wordOf(tok); word >= t.pinned { // such a token has no flags
				number := kept.Select(word)
				bucket[0].tokens[j], count = token(t.pinned-1+number), max(count, number)
			}
		}
	}
	words := kept.Lexemes()
	t.words.Trim()
	t.words.AddAll(words) // in order, so that each gets the index that its tokens now have
}

// columns turns the finished tokens into a batch's, with a table of just its words.
func (t *Tokenizer) columns(ends []uint32) *document.Tokens {
	t.inBatch.Reset(t.words.Lexemes())
	words := make([]uint32, len(t.tokens))
	norms := make([]uint32, len(t.tokens))
	spaces := make([]bool, len(t.tokens))
	selected := 0
	for _, i := range t.splitTokens(words, spaces) {
		normedWord := t.rules.normedWords[t.tokens[i]&indexBits]
		words[i] = normedWord.word
		t.inBatch.SelectAll(words[selected : i+1])
		norms[i], selected = t.inBatch.Select(normedWord.norm), int(i)+1
	}
	t.inBatch.SelectAll(words[selected:])
	return &document.Tokens{Lexemes: t.inBatch.Lexemes(), Ends: ends, Words: words, Norms: norms, Spaces: spaces}
}

// splitTokens writes each token's index and space flag, and returns the places of those that are normed.
func (t *Tokenizer) splitTokens(indexes []uint32, spaces []bool) (normedAt []int32) {
	tokens, normedAt := t.tokens, t.normedAt[:0]
	indexes, spaces = indexes[:len(tokens)], spaces[:len(tokens)]
	for i, tok := range tokens {
		indexes[i], spaces[i] = uint32(tok&indexBits), tok&spaceFollows != 0
		if tok&normed != 0 {
			normedAt = append(normedAt, int32(i))
		}
	}
	t.normedAt = normedAt
	return normedAt
}
