// Package iob reads tokens with entity tags: a token a line in columns, as in CoNLL-2003, or a sentence a line of word|tag|IOB.
//
// [FindLayout] looks at the start of a file, a [Scanner] cuts the file into documents, and a [Reader] makes tokens of each.
package iob

import (
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strconv"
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

// rolesOf returns nil unless some names have one word, one tag, and no other role twice.
func rolesOf(names []string) (columns []role) {
	for _, name := range names {
		r := roles[strings.ToLower(strings.Join(strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(" _#-.", r) }), ""))]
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

// isBlank also knows the empty row of a spreadsheet.
func (l *Layout) isBlank(line string) bool {
	for i := range len(line) {
		if b := line[i]; b != ' ' && b != '\t' && b != '\r' && (b != l.separator || b == 0) {
			return false
		}
	}
	return true
}

// isComment tells a comment from the token #, which has a tag.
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

// cell returns "" if the line has no such column.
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

// A sample is the first lines of a file that are not blank or marks.
type sample struct {
	lines   []string
	hasMark bool
}

func newSample(head []byte) (s sample) {
	const most = 200
	text := string(head)
	if end := strings.LastIndexByte(text, '\n'); end >= 0 && len(text)-end < len(text)/2 && len(text) > 1000 {
		text = text[:end] // the last line may be cut
	} else if end := strings.LastIndexAny(text, " \t"); end >= 0 && len(text) > 1000 {
		text = text[:end]
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, "\r\n"); isMark(line) {
			s.hasMark = true
		} else if strings.Trim(line, " \t,;") != "" && len(s.lines) < most {
			s.lines = append(s.lines, line)
		}
	}
	return s
}

func (s sample) count(test func(string) bool) (n int) {
	for _, line := range s.lines {
		if test(line) {
			n++
		}
	}
	return n
}

// layout returns the one that a header shows, or else the one under which the most lines have tags.
func (s sample) layout(named []role) *Layout {
	best := &Layout{columns: named}
	if len(s.lines) == 0 {
		return best
	}
	// Tabs alone separate columns only if spaces seldom do, and then a token may hold a space.
	isTabbed := 2*s.count(func(line string) bool {
		return strings.Contains(line, "\t") && !strings.Contains(strings.Trim(line, " "), " ")
	}) >= len(s.lines)
	var candidates []*Layout
	for _, separator := range []byte("\t\x00,;") {
		l := &Layout{separator: separator, columns: named}
		if own := rolesOf(l.split(nil, s.lines[0])); own != nil && !l.isTagged(s.lines[0]) {
			l.header = s.lines[0]
			if named == nil {
				l.columns = own
			}
			return l
		}
		isPlausible := separator == 0 || strings.IndexByte(s.lines[0], separator) >= 0
		if separator == '\t' && l.columns == nil {
			isPlausible = isTabbed
		}
		if isPlausible {
			candidates = append(candidates, l)
		}
	}
	if best = candidates[0]; best.columns == nil {
		candidates = append(candidates, &Layout{separator: best.separator, columns: []role{tag, word}})
	}
	for _, l := range append(candidates[1:], &Layout{bars: true, columns: named}) {
		// If a comma and a space both fit every line, the comma is no part of the words.
		tagged, most := s.count(l.isTagged), s.count(best.isTagged)
		if tagged > most || tagged == most && tagged > 1 && (l.separator == ',' || l.separator == ';') {
			best = l
		}
	}
	return best
}

// FindLayout takes the start of a file, and the names of its columns if the user has given them.
func FindLayout(head []byte, columns []string) (*Layout, error) {
	s := newSample(head)
	l := s.layout(rolesOf(columns))
	return l, s.checkFirstColumn(l)
}

// checkFirstColumn refuses three or more unnamed columns if the first numbers the tokens or names their sentences, and so cannot hold the words.
func (s sample) checkFirstColumn(l *Layout) error {
	if l.bars || l.columns != nil {
		return nil
	}
	var rows [][]string
	var numbers, steps, repeats int
	for _, line := range s.lines {
		cells := l.split(nil, line)
		if len(cells) < 3 || l.isComment(line) {
			continue
		}
		number, err := strconv.Atoi(cells[0])
		if err == nil {
			numbers++
		}
		if len(rows) > 0 {
			previous := rows[len(rows)-1]
			if err == nil && previous[0] == strconv.Itoa(number-1) {
				steps++
			} else if previous[0] == cells[0] && previous[1] != cells[1] {
				repeats++
			}
		}
		rows = append(rows, cells)
	}
	const refusal = "its first column %s, and would be taken for their text; name the columns, as in --input-format iob --columns %s"
	switch areNumbers := 4*numbers > 3*len(rows); {
	case areNumbers && steps > repeats:
		return fmt.Errorf(refusal, "counts the tokens", suggestColumns("number", rows))
	case areNumbers && repeats > 0, repeats > 1 && 2*repeats > len(rows):
		return fmt.Errorf(refusal, "names the sentence of the tokens", suggestColumns("sentence", rows))
	}
	return nil
}

// suggestColumns names the first column, takes the second for the words, and of the others takes for the tags the one with the most entities.
// Chunks have such tags too, so one that ends in NP or VP does not count.
func suggestColumns(first string, rows [][]string) string {
	names := slices.Repeat([]string{"other"}, len(rows[0]))
	best, most := len(names)-1, 0
	for column := 2; column < len(names); column++ {
		count := 0
		for _, cells := range rows {
			if column < len(cells) && tags.Is(cells[column]) && !slices.Contains([]string{"-NP", "-VP"}, cells[column][1:]) {
				count += min(len(cells[column]), 2) // an entity counts for more than O
			}
		}
		if count > most {
			best, most = column, count
		}
	}
	names[0], names[1], names[best] = first, "word", "tag"
	return strings.Join(names, ",")
}

// Detect reports whether the start of a text is plainly tokens with tags. A few lines may be wrong, which the reader then refuses.
func Detect(head []byte) bool {
	if !mayHaveOutsideTag(head) {
		return false
	}
	s := newSample(head)
	l := s.layout(nil)
	s.lines = slices.DeleteFunc(s.lines, func(line string) bool { return line == l.header || l.isComment(line) })
	tagged := s.count(l.isTagged)
	hasEntity := s.count(func(line string) bool {
		return l.isTagged(line) && (l.bars || l.cell(l.split(nil, line), tag) != tags.Outside)
	}) > 0
	const enoughWithoutEntities = 8
	switch {
	case s.hasMark && strings.HasPrefix(strings.TrimSpace(string(head)), documentMark):
		return true
	case tagged == 0 || 4*tagged < 3*len(s.lines):
		return false
	default:
		return s.hasMark || l.header != "" || hasEntity || tagged >= enoughWithoutEntities
	}
}

// IsNarrowAndTagged reports whether the first line that is not a comment has a tag, and too few columns for CoNLL-U.
func IsNarrowAndTagged(head []byte) bool {
	const treebankColumns = 10
	for _, line := range newSample(head).lines {
		if cells := strings.Fields(line); len(cells) > 0 && line[0] != '#' {
			return len(cells) < treebankColumns && slices.ContainsFunc(cells[1:], tags.Is)
		}
	}
	return false
}

// mayHaveOutsideTag is a quick test that spares most prose the search for a layout.
func mayHaveOutsideTag(head []byte) bool {
	isEdge := func(i int) bool { return i < 0 || i == len(head) || strings.IndexByte(" \t\r\n|,;\"", head[i]) >= 0 }
	for i, b := range head {
		if b == 'O' && isEdge(i-1) && isEdge(i+1) {
			return true
		}
	}
	return false
}
