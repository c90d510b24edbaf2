package tokenizer

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/document"
)

// groupChunks is about how many chunks the first pass takes together. Most of its time would go to waiting for
// memory, so it does each kind of look-up for a whole group, in a loop short enough to have many under way at once.
const groupChunks = 256

// A group is consecutive chunks, of one document or several.
type group struct {
	chunks []chunk
	spans  []groupSpan

	// The chunks that were not in the cache, their words, and the places of those among the batch's tokens.
	misses  []miss
	words   []string
	places  []int
	indexes []uint32
}

// A groupSpan is the chunks that a group has of one document.
type groupSpan struct {
	text     string // the document's
	doc, end int    // end is in the group's chunks
}

// A miss is a chunk that has been split, with the range of its tokens.
type miss struct {
	text       string
	key        chunkKey
	start, end int
}

// firstPass sets t.tokens to those of each chunk of the batch, and returns how many there are up to the end of each document.
func (t *Tokenizer) firstPass(batch *document.Batch) (ends []uint32, _ error) {
	ends = make([]uint32, batch.Len())
	t.tokens = t.tokens[:0]
	g := &t.group
	defer t.forgetTexts()
	for doc := range batch.Len() {
		text := batch.Doc(doc).Text()
		t.chunker.reset(text)
		for isDone := false; !isDone; {
			for !t.chunker.done() && len(g.chunks) < groupChunks {
				g.chunks = t.chunker.appendNext(g.chunks, t.cache)
			}
			isDone = t.chunker.done()
			g.spans = append(g.spans, groupSpan{text, doc, len(g.chunks)})
			if len(g.chunks) < groupChunks && doc < batch.Len()-1 {
				continue
			}
			if failed, err := t.tokenizeGroup(ends); err != nil {
				return nil, fmt.Errorf("document %q: %w", batch.Doc(failed).ID(), err)
			}
		}
	}
	return ends, nil
}

// forgetTexts empties the group and clears its strings, so that the tokenizer does not keep a batch alive.
func (t *Tokenizer) forgetTexts() {
	g := &t.group
	g.empty()
	clear(g.spans[:cap(g.spans)])
	clear(g.misses[:cap(g.misses)])
	clear(g.words[:cap(g.words)])
	t.chunker.text = ""
}

func (g *group) empty() {
	g.chunks, g.spans, g.misses, g.words, g.places = g.chunks[:0], g.spans[:0], g.misses[:0], g.words[:0], g.places[:0]
}

// tokenizeGroup appends the group's tokens, updates the ends of its documents, and empties it. An error comes with the number of its document.
func (t *Tokenizer) tokenizeGroup(ends []uint32) (failed int, _ error) {
	g := &t.group
	start := 0
	for _, span := range g.spans {
		for chunks := g.chunks[start:span.end]; len(chunks) > 0; {
			if chunks = t.appendCommon(chunks); len(chunks) == 0 {
				break
			}
			if err := t.appendUncommon(&chunks[0], span.text); err != nil {
				return span.doc, err
			}
			chunks = chunks[1:]
		}
		ends[span.doc], start = uint32(len(t.tokens)), span.end
	}
	t.finishMisses()
	g.empty()
	return 0, nil
}

// appendCommon appends the tokens of the leading chunks whose cache entries hold them, and returns the remaining chunks.
func (t *Tokenizer) appendCommon(chunks []chunk) []chunk {
	t.tokens = slices.Grow(t.tokens, inlineTokens*len(chunks)+1)
	tokens, hits := copyHits(t.tokens[len(t.tokens):cap(t.tokens)], chunks, t.cache.buckets)
	t.tokens = t.tokens[:len(t.tokens)+tokens]
	return chunks[hits:]
}

// appendUncommon appends the tokens of a chunk that is in the spill, or is not cached.
func (t *Tokenizer) appendUncommon(c *chunk, docText string) error {
	text := docText[c.start:c.end]
	if tokens := t.cache.spilled(c, text); tokens != nil {
		t.tokens = append(t.tokens, tokens...)
	} else if err := t.appendNew(c.key, text); err != nil {
		return err
	}
	t.tokens[len(t.tokens)-1] |= c.space
	return nil
}

// appendNew splits a chunk and appends its tokens. Most words get a zero, which [Tokenizer.finishMisses] fills in.
func (t *Tokenizer) appendNew(key chunkKey, chunk string) error {
	// Only valid chunks get into the cache, so only new ones need checking.
	if !key.isShortASCII() && !utf8.ValidString(chunk) {
		return errors.New("the text is not valid UTF-8; decode it first, or mend it with strings.ToValidUTF8")
	}
	g, start := &t.group, len(t.tokens)
	t.splitter.budget.Steps = stepsPerChunk + stepsPerByte*int64(len(chunk))
	t.splitter.split(chunk, func(text string, special []token, why cause) {
		if t.splitter.explaining {
			t.causes = appendCauses(t.causes, why, special)
		}
		switch {
		case special != nil:
			t.tokens = append(t.tokens, special...)
		case len(text) == 1:
			t.tokens = append(t.tokens, t.oneByte[text[0]])
		case len(chunk) > maxCachedChunk: // it may have millions of words, too many to queue
			t.tokens = append(t.tokens, t.rules.tokenFor(t.words.Add(text)))
		default:
			g.words, g.places = append(g.words, text), append(g.places, len(t.tokens))
			t.tokens = append(t.tokens, 0)
		}
	})
	if t.splitter.budget.Spent() {
		return fmt.Errorf("the tokenizer's patterns take too many steps on the %d bytes without a space that start %.40q; remove or break up that text, or simplify the patterns", len(chunk), chunk)
	}
	if !t.splitter.explaining && len(chunk) <= maxCachedChunk {
		g.misses = append(g.misses, miss{chunk, key, start, len(t.tokens)})
	}
	return nil
}

// finishMisses looks up the words of the group's new chunks, all together, and then caches those chunks.
func (t *Tokenizer) finishMisses() {
	g := &t.group
	g.indexes = t.words.AddTexts(g.indexes[:0], g.words)
	for i, place := range g.places {
		t.tokens[place] |= t.rules.tokenFor(g.indexes[i])
	}
	for _, m := range g.misses {
		t.cache.store(m.key, m.text, t.tokens[m.start:m.end])
	}
}
