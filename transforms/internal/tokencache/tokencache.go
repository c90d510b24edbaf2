// Package tokencache keeps the tokens of some batches from one pipeline of a job for the next, which would otherwise tokenize the same texts again.
package tokencache

import (
	"errors"
	"hash/maphash"
	"io"
	"sync"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/spill"
	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/vocab"
)

// maxBytes bounds the temporary file. It is a variable only for the tests.
var maxBytes int64 = 400_000_000

// A Cache finds tokens by their texts and their tokenizer's fingerprint, so it always gives what the tokenizer would. If
// its temporary file fails, the texts are tokenized again. The zero value keeps nothing. It may be shared between
// goroutines.
type Cache struct {
	mu      sync.Mutex
	keeping bool
	file    spill.Buffer
	kept    map[key]entry
}

// A key is a hash of 128 bits, under seeds that no input can know.
type key [2]uint64

var seeds = [...]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func keyOf(fingerprint string, batch *document.Batch) (k key) {
	for i, seed := range seeds {
		k[i] = maphash.String(seed, fingerprint)
		for doc := range batch.Docs() {
			k[i] = maphash.Comparable(seed, key{k[i], maphash.String(seed, doc.Text())})
		}
	}
	return k
}

// An entry says where some tokens are in the file, and how long their columns are.
type entry struct {
	start, end                        int64
	tokens, norms, lexemes, textBytes int
}

// Keep says whether the tokens that are made from now on are kept. Those that have been kept stay until they are used.
func (c *Cache) Keep(keeping bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.keeping = keeping
}

// Close forgets all tokens.
func (c *Cache) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.keeping, c.kept = false, nil
	c.file.Close()
}

// Tokenize returns the batch with its kept tokens, or else calls tokenize, which must only add words, norms and spaces.
func (c *Cache) Tokenize(fingerprint string, batch *document.Batch, tokenize func(*document.Batch) (*document.Batch, error)) (*document.Batch, error) {
	c.mu.Lock()
	keeping, isEmpty := c.keeping, len(c.kept) == 0
	c.mu.Unlock()
	if !keeping && isEmpty {
		return tokenize(batch)
	}
	k := keyOf(fingerprint, batch)
	if !keeping {
		if found, ok := c.take(k, batch.Len()); ok {
			return batch.WithTokens(found.tokens()), nil
		}
	}
	tokenized, err := tokenize(batch)
	if err == nil && keeping {
		c.put(k, columnsOf(tokenized.Tokens()))
	}
	return tokenized, err
}

// columns are tokens as the file has them.
type columns struct {
	ends, words []uint32
	spaces      []bool
	norms       []norm // few tokens have one
	lexemes     []lexeme
	texts       []byte
}

type norm struct{ token, lexeme uint32 }

type lexeme struct{ id, textEnd uint64 }

func (s *columns) asBytes() [][]byte {
	return [][]byte{view.Bytes(s.ends), view.Bytes(s.words), view.Bytes(s.spaces), view.Bytes(s.norms), view.Bytes(s.lexemes), s.texts}
}

func columnsOf(t *document.Tokens) *columns {
	s := &columns{ends: t.Ends, words: t.Words, spaces: t.Spaces, lexemes: make([]lexeme, t.Lexemes.Len()-1), texts: make([]byte, 0, t.Lexemes.TextBytes())}
	for i, value := range t.Norms {
		if value != 0 {
			s.norms = append(s.norms, norm{uint32(i), value})
		}
	}
	for i := range s.lexemes {
		l := t.Lexemes.At(uint32(i + 1))
		s.texts = append(s.texts, l.Text...)
		s.lexemes[i] = lexeme{l.ID, uint64(len(s.texts))}
	}
	return s
}

func (s *columns) tokens() *document.Tokens {
	t := &document.Tokens{Lexemes: vocab.NewLexemes(len(s.lexemes)), Ends: s.ends, Words: s.words, Spaces: s.spaces, Norms: make([]uint32, len(s.words))}
	for _, n := range s.norms {
		t.Norms[n.token] = n.lexeme
	}
	start := uint64(0)
	for _, l := range s.lexemes {
		t.Lexemes.Append(vocab.Lexeme{Text: view.String(s.texts[start:l.textEnd]), ID: l.id})
		start = l.textEnd
	}
	return t
}

func (c *Cache) put(k key, s *columns) {
	c.mu.Lock()
	defer c.mu.Unlock()
	start, end := c.file.Size(), c.file.Size()
	for _, column := range s.asBytes() {
		end += int64(len(column))
	}
	if !c.keeping || end > maxBytes {
		return
	}
	for _, column := range s.asBytes() {
		if _, err := c.file.Write(column); err != nil {
			c.keeping, c.kept = false, nil
			c.file.Close()
			return
		}
	}
	if c.kept == nil {
		c.kept = map[key]entry{}
	}
	c.kept[k] = entry{start, end, len(s.words), len(s.norms), len(s.lexemes), len(s.texts)}
}

func (c *Cache) take(k key, documents int) (_ *columns, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, ok := c.kept[k]
	if !ok {
		return nil, false
	}
	s := &columns{make([]uint32, documents), make([]uint32, e.tokens), make([]bool, e.tokens), make([]norm, e.norms), make([]lexeme, e.lexemes), make([]byte, e.textBytes)}
	section, err := c.file.Section(e.start, e.end)
	for _, column := range s.asBytes() {
		_, readErr := io.ReadFull(section, column)
		err = errors.Join(err, readErr)
	}
	if delete(c.kept, k); len(c.kept) == 0 {
		c.file.Close()
	}
	return s, err == nil
}
