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
	oneByte  [utf8.RuneSelf]token // the token of each ASCII character, since most affixes are one

	// Scratch, reused from one call to the next.
	tokens    []token
	chunker   chunker
	group     group
	rejoin    rejoinScratch
	normedAt  []int32
	selection vocab.Selection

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
	// The store starts with the rules' words, in their order, so that the rules' tokens are valid in it.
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
	t.forgetRareWords()
	ends, err := t.firstPass(batch)
	if err != nil {
		return nil, err
	}
	t.secondPass(ends)
	return batch.WithTokens(t.columns(ends)), nil
}

// columns turns the finished tokens into a batch's, with a table of just its words.
func (t *Tokenizer) columns(ends []uint32) *document.Tokens {
	t.selection.Reset(t.words.Lexemes())
	words := make([]uint32, len(t.tokens))
	norms := make([]uint32, len(t.tokens))
	spaces := make([]bool, len(t.tokens))
	// A norm is numbered right after its token's word, so the words are selected in runs that end at each normed token.
	selected := 0
	for _, i := range t.unpackTokens(words, spaces) {
		normedWord := t.rules.normedWords[t.tokens[i]&indexBits]
		words[i] = normedWord.word
		t.selection.SelectAll(words[selected : i+1])
		norms[i], selected = t.selection.Select(normedWord.norm), int(i)+1
	}
	t.selection.SelectAll(words[selected:])
	return &document.Tokens{Lexemes: t.selection.Lexemes(), Ends: ends, Words: words, Norms: norms, Spaces: spaces}
}

// unpackTokens writes each token's index and space flag, and returns the places of those that are normed.
func (t *Tokenizer) unpackTokens(indexes []uint32, spaces []bool) (normedAt []int32) {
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
