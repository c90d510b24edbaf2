package iob

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/tags"
)

// Attrs are the columns that a [Reader] fills.
var Attrs = document.Tag.Set() | document.SentStart.Set() | document.EntIOB.Set() | document.EntType.Set()

// noPartOfSpeech is the tag that spacy convert gives a token whose line has none.
const noPartOfSpeech = "-"

// A Reader makes tokens of the records of a [Scanner]. It serves one goroutine at a time.
type Reader struct {
	Renames tags.Renames

	// These are of the open sentence.
	tokens   []token
	tags     []string
	entities []tags.Entity
	cells    []string
}

type token struct {
	word, partOfSpeech string
	line               int64
	columns            int
}

// Read adds a record's tokens to the open document. An error comes with the number of lines before it.
func (r *Reader) Read(b *document.Builder, l *Layout, text string) (lines int64, err error) {
	r.tokens, r.tags = r.tokens[:0], r.tags[:0]
	var found boundaries
	number := int64(-1)
	for line := range strings.SplitSeq(text, "\n") {
		if number++; line == "" {
			found.blank(l)
			continue
		}
		if r.cells = r.cells[:0]; !l.bars {
			r.cells = l.split(r.cells, line)
		}
		if found.startsSentence(l, r.cells) {
			if at, err := r.endSentence(b, l); err != nil {
				return at, err
			}
		}
		if !l.bars {
			r.addToken(l, number)
			continue
		}
		for written := range strings.FieldsFuncSeq(line, isSpace) {
			r.splitAtBars(written)
			r.addToken(l, number)
		}
	}
	return r.endSentence(b, l)
}

// splitAtBars cuts word|pos|tag into cells. A bar at the very start is part of the word.
func (r *Reader) splitAtBars(written string) {
	r.cells = r.cells[:0]
	for from := 1; ; from = 0 {
		at := strings.IndexByte(written[from:], '|')
		if at < 0 {
			r.cells = append(r.cells, written)
			return
		}
		r.cells, written = append(r.cells, written[:from+at]), written[from+at+1:]
	}
}

func (r *Reader) addToken(l *Layout, line int64) {
	r.tokens = append(r.tokens, token{l.cell(r.cells, word), l.cell(r.cells, partOfSpeech), line, len(r.cells)})
	r.tags = append(r.tags, l.cell(r.cells, tag))
}

func (r *Reader) endSentence(b *document.Builder, l *Layout) (line int64, err error) {
	if len(r.tokens) == 0 {
		return 0, nil
	} else if line, err := r.checkColumns(l); err != nil {
		return line, err
	}
	var at int
	if r.entities, at, err = tags.Entities(r.entities, r.tags, r.Renames); err != nil {
		if errors.Is(err, tags.ErrNoTag) {
			err = fmt.Errorf("%w; if the tags are in another column, pass --input-format iob and name it, as in --columns word,tag,other", err)
		}
		return r.tokens[at].line, err
	}
	entities := r.entities
	for i, t := range r.tokens {
		for len(entities) > 0 && entities[0].End <= i {
			entities = entities[1:]
		}
		b.Add(document.Token{Text: t.word, Space: true})
		b.Set(document.Tag, cmp.Or(t.partOfSpeech, noPartOfSpeech))
		start, mark := -1, document.IOBOutside
		if i == 0 {
			start = 1
		}
		if len(entities) > 0 && entities[0].First <= i {
			b.Set(document.EntType, entities[0].Label)
			if mark = document.IOBInside; entities[0].First == i {
				mark = document.IOBBegin
			}
		}
		b.SetNumber(document.SentStart, start)
		b.SetNumber(document.EntIOB, mark)
	}
	r.tokens, r.tags = r.tokens[:0], r.tags[:0]
	return 0, nil
}

// checkColumns checks that each token of a sentence has the same number of columns. Otherwise nothing shows which is which.
func (r *Reader) checkColumns(l *Layout) (line int64, _ error) {
	const mostWithBars = 3
	usual := r.tokens[0].columns
	if l.columns != nil {
		usual = len(l.columns)
	} else if len(r.tokens) > 2 && r.tokens[1].columns == r.tokens[2].columns {
		usual = r.tokens[1].columns
	}
	for _, t := range r.tokens {
		switch {
		case t.columns < 2:
			return t.line, fmt.Errorf("%.60q stands alone; give each token its tag, or pass --input-format text if this is prose", t.word)
		case t.columns != usual:
			return t.line, fmt.Errorf("the token %.60q has %d columns, and the others have %d; give each the same, with tabs between them if a word holds a space", t.word, t.columns, usual)
		case l.bars && l.columns == nil && t.columns > mostWithBars:
			return t.line, fmt.Errorf("the token %.60q has %d parts; write it as word|tag or word|pos|tag, or name the parts with --input-format iob and --columns", t.word, t.columns)
		case t.word == "":
			return t.line, errors.New("the token is empty, or only a space; give it its text, or remove the line")
		}
	}
	return 0, nil
}
