package iob

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/corpuspack/corpuspack/internal/tags"
)

// A sample is the first lines of a file that are not blank or marks.
type sample struct {
	lines   []string
	hasMark bool
}

func newSample(head []byte) (s sample) {
	const most = 200
	text := string(head)
	// A long head may end in the middle of a line. That line is dropped, or only its last token if the line is half of the head.
	mayBeCut := len(text) > 1000
	if end := strings.LastIndexByte(text, '\n'); mayBeCut && end >= 0 && len(text)-end < len(text)/2 {
		text = text[:end]
	} else if end := strings.LastIndexAny(text, " \t"); mayBeCut && end >= 0 {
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

// layout returns the layout that a header shows, or else the one under which the most lines have tags.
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

// FindLayout works out a file's layout from its start, and from the names of its columns if the user has given them.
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
