package document

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/vocab"
)

// A Builder makes a batch of documents whose tokens are known: [Builder.Add] each
// token and set its annotations, [Builder.End] each document, and take the [Builder.Batch].
// It copies the texts that it is given, and serves one goroutine at a time. Make one with [NewBuilder].
type Builder struct {
	batch     *Batch
	tokens    Tokens
	columns   []openColumn // so few that a map would be slower
	strings   *vocab.StringStore
	text      []byte
	abandoned bool // some strings may be of no token
}

// An openColumn is only as long as it needs to be.
type openColumn struct {
	attr   Attr
	values []uint32
}

func (c *openColumn) pad(length int) {
	for len(c.values) < length {
		if len(c.values) == cap(c.values) {
			c.values = slices.Grow(c.values, length) // append would grow a long one by only a quarter
		}
		c.values = append(c.values, 0)
	}
}

// NewBuilder returns a builder without documents.
func NewBuilder() *Builder {
	return &Builder{batch: &Batch{}, strings: vocab.NewStringStore()}
}

// Add adds a token to the open document. Its text must not be empty.
func (b *Builder) Add(token Token) {
	b.add(vocab.NewLexeme(token.Text), vocab.NewLexeme(token.Norm), token.Space)
}

func (b *Builder) add(word, norm vocab.Lexeme, space bool) {
	t := &b.tokens
	if n := len(t.Words); n == cap(t.Words) { // append would grow long columns by only a quarter
		t.Words, t.Norms, t.Spaces = slices.Grow(t.Words, n), slices.Grow(t.Norms, n), slices.Grow(t.Spaces, n)
	}
	t.Words = append(t.Words, b.strings.AddLexeme(word))
	t.Norms = append(t.Norms, b.strings.AddLexeme(norm))
	t.Spaces = append(t.Spaces, space)
	b.text = append(b.text, word.Text...)
	if space {
		b.text = append(b.text, ' ')
	}
}

// Set gives the last token an annotation that is a string. Its text and norm are not
// annotations: they come with [Builder.Add].
func (b *Builder) Set(attr Attr, value string) { b.SetNumber(attr, int(b.strings.Add(value))) }

// SetNumber gives the last token an annotation that is a number, as [Attr.IsNumber] tells.
func (b *Builder) SetNumber(attr Attr, value int) {
	at := slices.IndexFunc(b.columns, func(c openColumn) bool { return c.attr == attr })
	if at < 0 {
		at, b.columns = len(b.columns), append(b.columns, openColumn{attr: attr})
	}
	column := &b.columns[at]
	column.pad(len(b.tokens.Words))
	column.values[len(column.values)-1] = uint32(value)
}

// Text returns that of the open document, which is valid until the next call of another method.
func (b *Builder) Text() string { return view.String(b.text) }

// End closes the open document, whose text is that of its tokens. The batch keeps the
// extras, which must not be changed.
func (b *Builder) End(id, meta string, extras Extras) {
	b.batch.Append(Record{ID: id, Text: view.String(b.text), Meta: meta})
	b.text = b.text[:0]
	b.tokens.Ends = append(b.tokens.Ends, uint32(len(b.tokens.Words)))
	b.tokens.AppendExtras(extras)
}

// Abandon drops the open document's tokens.
func (b *Builder) Abandon() {
	t, end := &b.tokens, 0
	if len(t.Ends) > 0 {
		end = int(t.Ends[len(t.Ends)-1])
	}
	t.Words = t.Words[:end]
	t.Norms = t.Norms[:end]
	t.Spaces = t.Spaces[:end]
	b.text = b.text[:0]
	b.abandoned = true
	for i, column := range b.columns {
		b.columns[i].values = column.values[:min(end, len(column.values))]
	}
}

// AddDoc adds a whole tokenized document. No other may be open.
func (b *Builder) AddDoc(doc Doc) {
	t := doc.batch.tokens
	annotations := slices.Collect((t.Attrs() &^ Norm.Set()).All())
	start, end := doc.bounds()
	for i := start; i < end; i++ {
		b.add(t.Lexemes.At(t.Words[i]), t.Lexemes.At(t.Norms[i]), t.Spaces[i])
		for _, attr := range annotations {
			value := t.Annotations[attr][i]
			if !attr.IsNumber() {
				value = b.strings.AddLexeme(t.Lexemes.At(value))
			}
			b.SetNumber(attr, int(value))
		}
	}
	b.End(doc.ID(), doc.Meta(), doc.Extras())
}

// Batch returns the documents, with a column for each annotation that was set.
// No document may be open, and the builder must not be used afterwards.
func (b *Builder) Batch() *Batch {
	b.tokens.Lexemes = b.strings.Lexemes()
	b.tokens.Annotations = map[Attr][]uint32{}
	for _, column := range b.columns {
		column.pad(len(b.tokens.Words))
		b.tokens.Annotations[column.attr] = column.values
	}
	if b.abandoned {
		return b.batch.WithTokens(b.tokens.of(indexes(0, b.batch.Len())))
	}
	return b.batch.WithTokens(&b.tokens)
}

// FromWords returns a document of these tokens, as spaCy's Doc does. If spaces is
// nil they are unknown, and each word is followed by one.
func FromWords(words []string, spaces []bool) (Doc, error) {
	if spaces != nil && len(spaces) != len(words) {
		return Doc{}, fmt.Errorf("there are %d words and %d spaces; give one for each word, or nil", len(words), len(spaces))
	}
	b := NewBuilder()
	for i, word := range words {
		if word == "" || !utf8.ValidString(word) {
			return Doc{}, fmt.Errorf("word %d, %.40q, is empty or is not valid UTF-8; mend it or leave it out", i+1, word)
		}
		b.Add(Token{Text: word, Space: spaces == nil || spaces[i]})
	}
	b.End("", "", Extras{UnknownSpaces: spaces == nil && len(words) > 0})
	return b.Batch().Doc(0), nil
}
