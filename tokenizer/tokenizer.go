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
	"errors"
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
	cache    *chunkCache
	oneByte  [utf8.RuneSelf]token // most affixes are

	// Scratch, reused from one call to the next.
	tokens  []token
	chunker chunker
	touched uint32 // only keeps the compiler from dropping the loads that fill it
	rejoin  rejoinScratch
	inBatch vocab.Selection

	fault  error    // of a chunk of the present document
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
	if t.words.Trim() {
		t.cache.clear()
	}
	t.tokens = t.tokens[:0]
	ends := make([]uint32, 0, batch.Len())
	for doc := range batch.Docs() {
		start := len(t.tokens)
		t.firstPass(doc.Text())
		if err := t.fault; err != nil {
			t.fault = nil
			return nil, fmt.Errorf("document %q: %w", doc.ID(), err)
		}
		t.secondPass(start)
		ends = append(ends, uint32(len(t.tokens)))
	}
	return batch.WithTokens(t.columns(ends)), nil
}

// firstPass appends the tokens of each chunk of the text. It goes a window
// at a time, so that the chunks' buckets come from memory together and not in turn.
func (t *Tokenizer) firstPass(text string) {
	tokens, buckets, touched := t.tokens, t.cache.buckets, uint32(0)
	mask := uint32(len(buckets) - 1)
	for t.chunker.reset(text); !t.chunker.done(); {
		chunks := t.chunker.next()
		for i := range chunks {
			touched += buckets[chunks[i].hash&mask][0].count // Go has no prefetch, but a load does as well
		}
		for i := range chunks {
			c := &chunks[i]
			if bucket := &buckets[c.hash&mask]; bucket[0].key == c.key && bucket[0].count != 0 {
				tokens = bucket[0].appendInline(tokens)
			} else {
				tokens = t.appendUncommon(tokens, bucket, c.key, text[c.start:c.end])
			}
			tokens[len(tokens)-1] |= c.space
		}
	}
	t.tokens, t.touched = tokens, touched
	t.chunker.text = "" // so that it does not keep the batch alive
}

// appendUncommon appends the tokens of a chunk that is long, rare or new.
func (t *Tokenizer) appendUncommon(tokens []token, bucket *cacheBucket, key chunkKey, chunk string) []token {
	tokens, cached := t.cache.appendTokens(tokens, bucket, key, chunk)
	if cached {
		return tokens
	}
	// Only valid chunks get into the cache, so only new ones need checking.
	if t.fault == nil && !utf8.ValidString(chunk) {
		t.fault = errors.New("the text is not valid UTF-8; decode it first, or mend it with strings.ToValidUTF8")
	}
	if t.fault != nil {
		return append(tokens, 0) // the batch has failed
	}
	first := len(tokens)
	t.splitter.budget.Steps = stepsPerChunk + stepsPerByte*int64(len(chunk))
	t.splitter.split(chunk, func(text string, special []token, why cause) {
		if t.splitter.explaining {
			t.causes = appendCauses(t.causes, why, special)
		}
		switch {
		case special != nil:
			tokens = append(tokens, special...)
		case len(text) == 1:
			tokens = append(tokens, t.oneByte[text[0]])
		default:
			tokens = append(tokens, t.rules.tokenFor(t.words.Add(text)))
		}
	})
	if t.splitter.budget.Spent() {
		t.fault = fmt.Errorf("the tokenizer's patterns take too many steps on the %d bytes without a space that start %.40q; remove or break up that text, or simplify the patterns", len(chunk), chunk)
	} else if !t.splitter.explaining {
		t.cache.store(bucket, key, chunk, tokens[first:])
	}
	return tokens
}

// columns turns the finished tokens into a batch's, with a table of just its words.
func (t *Tokenizer) columns(ends []uint32) *document.Tokens {
	t.inBatch.Reset(t.words.Lexemes())
	words := make([]uint32, len(t.tokens))
	norms := make([]uint32, len(t.tokens))
	spaces := make([]bool, len(t.tokens))
	for i, tok := range t.tokens {
		words[i] = t.inBatch.Select(t.rules.wordOf(tok))
		spaces[i] = tok&spaceFollows != 0
		if tok&normed != 0 {
			norms[i] = t.inBatch.Select(t.rules.normedWords[tok&indexBits].norm)
		}
	}
	return &document.Tokens{Lexemes: t.inBatch.Lexemes(), Ends: ends, Words: words, Norms: norms, Spaces: spaces}
}
