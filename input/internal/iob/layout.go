// Package iob reads tokens with entity tags: a token a line in columns, as in CoNLL-2003, or a sentence a line of word|tag|IOB.
//
// [FindLayout] looks at the start of a file, a [Scanner] cuts the file into documents, and a [Reader] makes tokens of each.
package iob

import (
	"encoding/csv"
	"errors"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/internal/tags"
)

// A Layout says how the lines of one file hold tokens.
type Layout struct {
	// bars means a sentence a line, with bars between the columns of each token.
	bars bool
	// separator is a tab, a comma or a semicolon, or 0 for any run of spaces and tabs.
	separator byte
	// columns has the role of each. It is nil if the word is first, the tag last, and any part of speech second.
	columns []role
	// header is the line that names the columns, if there is one.
	header string
}

// A role is what a column holds.
type role int

const (
	ignored role = iota
	word
	partOfSpeech
	tag
	sentence // a name or number, whose change starts a new sentence
)

// roles has the names that headers use, in lower case and without spaces and signs.
var roles = map[string]role{
	"word": word, "words": word, "token": word, "tokens": word, "form": word, "text": word,
	"pos": partOfSpeech, "postag": partOfSpeech, "postags": partOfSpeech,
	"tag": tag, "tags": tag, "label": tag, "labels": tag, "ne": tag, "ner": tag, "nertag": tag, "nertags": tag, "iob": tag, "bio": tag,
	"sentence": sentence, "sentenceid": sentence, "sentenceidx": sentence, "sentenceindex": sentence, "sentenceno": sentence, "sentencenum": sentence, "sentencenumber": sentence,
	"sent": sentence, "sentid": sentence, "sentidx": sentence, "sentindex": sentence, "sentno": sentence, "sentnum": sentence, "sentnumber": sentence,
}

// rolesOf returns the role of each column name. It returns nil if there is no word or no tag, or if a role comes twice.
func rolesOf(names []string) (columns []role) {
	isSign := func(r rune) bool { return strings.ContainsRune(" _#-.", r) }
	for _, name := range names {
		r := roles[strings.ToLower(strings.Join(strings.FieldsFunc(name, isSign), ""))]
		if r != ignored && slices.Contains(columns, r) {
			return nil
		}
		columns = append(columns, r)
	}
	if !slices.Contains(columns, word) || !slices.Contains(columns, tag) {
		return nil
	}
	return columns
}

// CheckColumns reports names that [FindLayout] cannot use.
func CheckColumns(names []string) error {
	if len(names) > 0 && rolesOf(names) == nil {
		return errors.New("--columns must name one word and one tag, and may name a pos and a sentence, as in number,word,tag,other")
	}
	return nil
}

const documentMark = "-DOCSTART-"

func isSpace(r rune) bool { return r == ' ' || r == '\t' }

// isMark reports whether a line starts a document, however its other columns are filled.
func isMark(line string) bool {
	if line != "" && line[0] > ' ' && line[0] != documentMark[0] {
		return false // as nearly every line is, and quickly
	}
	rest, found := strings.CutPrefix(strings.TrimLeft(line, " \t"), documentMark)
	return found && (rest == "" || strings.IndexByte(" \t,;|", rest[0]) >= 0)
}

// isBlank reports whether a line has only white space and separators, as the empty row of a spreadsheet does.
func (l *Layout) isBlank(line string) bool {
	for i := range len(line) {
		if b := line[i]; b != ' ' && b != '\t' && b != '\r' && (b != l.separator || b == 0) {
			return false
		}
	}
	return true
}

// isComment reports whether a line is a comment. A line with the token # is not, because it has a tag.
func (l *Layout) isComment(line string) bool {
	return line[0] == '#' && (len(line) == 1 || isSpace(rune(line[1]))) && !l.isTagged(line)
}

func (l *Layout) isTagged(line string) bool {
	if l.bars {
		return !slices.ContainsFunc(strings.FieldsFunc(line, isSpace), func(token string) bool {
			at := strings.LastIndexByte(token, '|')
			return at < 0 || !tags.Is(token[at+1:])
		})
	}
	cells := l.split(nil, line)
	return len(cells) > 1 && (l.columns == nil || len(cells) == len(l.columns)) && tags.Is(l.cell(cells, tag))
}

// split appends the cells of a line in columns.
func (l *Layout) split(cells []string, line string) []string {
	switch {
	case l.separator == 0 || l.separator == '\t' && strings.IndexByte(line, '\t') < 0:
		for start, i := 0, 0; i <= len(line); i++ {
			if i == len(line) || line[i] == ' ' || line[i] == '\t' {
				if i > start {
					cells = append(cells, line[start:i])
				}
				start = i + 1
			}
		}
		return cells
	case l.usesQuotes(line):
		row := csv.NewReader(strings.NewReader(line))
		row.Comma, row.TrimLeadingSpace = rune(l.separator), l.separator != '\t'
		if quoted, err := row.Read(); err == nil {
			return l.tidy(append(cells, quoted...))
		}
	}
	return l.tidy(slices.AppendSeq(cells, strings.SplitSeq(line, string(l.separator))))
}

// usesQuotes reports whether a line's quotes are those of CSV. Between tabs they are usually text, unless
// the tag has them too, or a table with named columns has a quote that is written as CSV writes one.
func (l *Layout) usesQuotes(line string) bool {
	if l.separator != '\t' {
		return strings.Contains(line, `"`)
	}
	return strings.HasSuffix(line, `"`) && strings.HasPrefix(line, `"`) || l.header != "" && strings.Contains(line, `""""`)
}

// tidy drops the spaces around cells, and the empty cells that only pad a line.
func (l *Layout) tidy(cells []string) []string {
	for i := range cells {
		cells[i] = strings.Trim(cells[i], " ")
	}
	for len(cells) > len(l.columns) && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	if l.columns == nil && len(cells) > 2 { // tabs may line the columns up
		return cells[:1+len(slices.DeleteFunc(cells[1:], func(cell string) bool { return cell == "" }))]
	}
	return cells
}

// cell returns the cell that has a role, or "" if the line has no such column.
func (l *Layout) cell(cells []string, r role) string {
	at := -1
	switch {
	case l.columns != nil:
		at = slices.Index(l.columns, r)
	case r == word:
		at = 0
	case r == tag:
		at = len(cells) - 1
	case r == partOfSpeech && len(cells) > 2:
		at = 1
	}
	if at < 0 || at >= len(cells) {
		return ""
	}
	return cells[at]
}
