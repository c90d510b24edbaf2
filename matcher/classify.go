package matcher

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/match"
	"github.com/corpuspack/corpuspack/vocab"
)

// A classifier gives each token its class, which is the number of the set of conditions that it meets.
type classifier struct {
	decider
	classes setTable
	unions  *pairCache // nil until two columns are tested
	lexicon *vocab.Lexicon
	columns []*column
	// ownNorms is for the tokens that have a norm of their own. The column of NORM works out the others from their words.
	ownNorms *column
	table    *vocab.Lexemes // of the last batch

	met, tokens, more []uint32 // scratch
}

// A column has the classes that one attribute's values give.
type column struct {
	attr   document.Attr
	fields []*fieldConditions
	// known has values from earlier batches, and ofKnown their classes. It is nil if deciding is no more work than looking there.
	known   *vocab.BoundedStore
	ofKnown []uint32
	// ofLexeme has the classes of the present table's strings, each plus 1, or 0 where that has not been needed.
	ofLexeme []uint32
}

// maxKnownValues is enough for the words that recur in a large corpus.
const maxKnownValues = 500_000

func newClassifier(conditions []condition, fields []*fieldConditions, lexicon *vocab.Lexicon) *classifier {
	c := &classifier{classes: newSetTable(), lexicon: lexicon}
	c.conditions, c.matchers = conditions, map[*match.Pattern]*match.Matcher{}
	for _, f := range fields {
		if f.column == document.Norm {
			c.ownNorms = &column{attr: f.column, fields: []*fieldConditions{f}, known: vocab.NewBoundedStore(maxKnownValues)}
			ofWords := *f
			ofWords.field = &field{column: f.column, ofWord: vocab.Word.Norm}
			f = &ofWords
		}
		i := slices.IndexFunc(c.columns, func(col *column) bool { return col.attr == f.column })
		if i < 0 {
			i, c.columns = len(c.columns), append(c.columns, &column{attr: f.column})
		}
		col := c.columns[i]
		col.fields = append(col.fields, f)
		isOneLookUp := len(col.fields) == 1 && f.isWord() && len(f.functions)+len(f.expressions) == 0
		if !isOneLookUp && col.known == nil {
			col.known = vocab.NewBoundedStore(maxKnownValues)
		}
	}
	return c
}

// classify returns the class of each token. They are valid until the next call.
func (c *classifier) classify(t *document.Tokens) ([]uint32, error) {
	c.useTable(t.Lexemes)
	c.tokens = resized(c.tokens, len(t.Words))
	if len(c.columns) == 0 {
		clear(c.tokens)
	}
	for i, col := range c.columns {
		if i == 0 {
			c.classifyColumn(c.tokens, col, t)
			continue
		}
		c.more = resized(c.more, len(t.Words))
		c.classifyColumn(c.more, col, t)
		for i, class := range c.more {
			c.tokens[i] = c.union(c.tokens[i], class)
		}
	}
	return c.tokens, c.err
}

func resized(s []uint32, length int) []uint32 { return slices.Grow(s[:0], length)[:length] }

// useTable prepares the columns for a batch's table of strings. If the last batch had the same
// table, the classes of its strings are kept, since a table is only ever added to.
func (c *classifier) useTable(table *vocab.Lexemes) {
	for _, col := range append(slices.Clip(c.columns), c.ownNorms) {
		if col == nil {
			continue
		}
		if table != c.table {
			col.ofLexeme = col.ofLexeme[:0]
		}
		col.ofLexeme = append(col.ofLexeme, make([]uint32, table.Len()-len(col.ofLexeme))...)
		if col.known != nil && col.known.Trim() {
			col.ofKnown = col.ofKnown[:0]
		}
	}
	c.table = table
}

func (c *classifier) classifyColumn(dst []uint32, col *column, t *document.Tokens) {
	switch col.attr {
	case spaceColumn:
		c.classifyFlags(dst, col, t.Spaces)
	case document.SentStart:
		c.classifyFlags(dst, col, sentenceStarts(t))
	case document.EntIOB:
		var ofMark [document.IOBBegin + 1]uint32
		for mark := range ofMark {
			ofMark[mark] = c.decide(col, strconv.Itoa(mark))
		}
		fill(dst, ofMark[0])
		for i, mark := range t.Column(col.attr) {
			dst[i] = ofMark[min(mark, document.IOBBegin)]
		}
	case document.Norm:
		c.classifyStrings(dst, col, t.Words)
		for i, norm := range t.Norms {
			if norm != 0 {
				dst[i] = c.classOf(c.ownNorms, norm)
			}
		}
	default:
		if values := t.Column(col.attr); values != nil {
			c.classifyStrings(dst, col, values)
		} else if len(dst) > 0 {
			fill(dst, c.classOf(col, 0))
		}
	}
}

func fill(dst []uint32, value uint32) {
	for i := range dst {
		dst[i] = value
	}
}

func (c *classifier) classifyFlags(dst []uint32, col *column, flags []bool) {
	fill(dst, c.decide(col, flagValue(false)))
	ofTrue := c.decide(col, flagValue(true))
	for i, isTrue := range flags {
		if isTrue {
			dst[i] = ofTrue
		}
	}
}

func (c *classifier) classifyStrings(dst []uint32, col *column, values []uint32) {
	for i := 0; ; i++ {
		if i += lookUpKnown(dst[i:], values[i:], col.ofLexeme); i == len(values) {
			return
		}
		dst[i] = c.classOf(col, values[i])
	}
}

// lookUpKnown writes the classes of the leading values for which they are known, and returns how many those are.
// It calls nothing, so that its variables stay in registers.
func lookUpKnown(dst, values, ofLexeme []uint32) int {
	dst = dst[:len(values)]
	for i, value := range values {
		class := ofLexeme[value]
		if class == 0 {
			return i
		}
		dst[i] = class - 1
	}
	return len(values)
}

// classOf returns the class that a column gives to the string at an index of the present table.
func (c *classifier) classOf(col *column, index uint32) uint32 {
	if col.ofLexeme[index] != 0 {
		return col.ofLexeme[index] - 1
	}
	var class uint32
	if value := c.table.At(index); col.known == nil || value.Text == "" {
		class = c.decide(col, value.Text)
	} else {
		n := int(col.known.AddLexeme(value)) - 1
		if n == len(col.ofKnown) {
			col.ofKnown = append(col.ofKnown, c.decide(col, value.Text))
		}
		class = col.ofKnown[n]
	}
	col.ofLexeme[index] = class + 1
	return class
}

// decide tries a column's conditions on one of its values.
func (c *classifier) decide(col *column, value string) uint32 {
	var word vocab.Word
	c.met = c.met[:0]
	for _, f := range col.fields {
		own := value
		if f.field == lowerField {
			own = vocab.Lower(value)
		} else if f.ofWord != nil {
			if word == (vocab.Word{}) {
				word = c.word(value)
			}
			own = f.ofWord(word)
		}
		c.met = c.appendMet(c.met, f, own)
	}
	if len(c.met) == 0 {
		return 0
	}
	slices.Sort(c.met)
	return c.classes.add(c.met)
}

// word returns the lexicon's entry for a text. The lexicon is cleared often, since each word is asked about once.
func (c *classifier) word(text string) vocab.Word {
	const mostWords = 500
	if c.lexicon.Len() >= mostWords {
		c.lexicon.Clear()
	}
	word, err := c.lexicon.Add(text)
	if err != nil {
		c.err = cmp.Or(c.err, err)
		word, _ = c.lexicon.Get(text) // an empty word, which is safe to ask about
	}
	return word
}

// union returns the class of a token that has two, from different columns.
func (c *classifier) union(a, b uint32) uint32 {
	if a == 0 || b == 0 {
		return a | b
	}
	if c.unions == nil {
		c.unions = new(pairCache)
	}
	slot := c.unions.slot(a, b)
	if slot.first != a || slot.second != b {
		c.met = append(append(c.met[:0], c.classes.at(a)...), c.classes.at(b)...)
		slices.Sort(c.met)
		*slot = pairResult{a, b, c.classes.add(c.met)}
	}
	return slot.result
}
