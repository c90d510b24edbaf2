package conllu

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/corpuspack/corpuspack/internal/view"
)

// start matches a comment that only CoNLL-U has, or a first word, after any other comments.
var start = regexp.MustCompile(`^(\s*#.*\n)*\s*(# ?(newdoc id|sent_id) ?=|(1(-\d+)?|0\.1)(\t[^\t\n]+){5}\t(\d+|_)(\t[^\t\n]+){3}\t*\r?(\n|$))`)

// Detect reports whether the start of a text is that of CoNLL-U.
func Detect(head []byte) bool {
	first := bytes.TrimSpace(head) // its first byte spares most texts the regular expression
	return len(first) > 0 && strings.IndexByte("#01", first[0]) >= 0 && start.Match(head)
}

// A Grouper decides which blocks of lines make one document. "# newdoc" starts
// one, and until the first of those, each sentence is one. The zero value is ready.
type Grouper struct {
	marked bool // the file has had a "# newdoc"
	begun  bool // the open document has more than loose comments
}

// StartsDocument takes the next run of lines that are not blank, and reports whether the document before it is complete.
func (g *Grouper) StartsDocument(block []byte) bool {
	var marked, hasWords bool
	for line := range bytes.Lines(block) {
		hasWords = line[0] != '#'
		if hasWords {
			break
		}
		marked = marked || isNewDoc(view.String(line))
	}
	starts := g.begun && (marked || hasWords && !g.marked)
	g.marked, g.begun = g.marked || marked, g.begun || marked || hasWords
	return starts
}

// HasEntityTags reports whether any word in some lines has one.
func HasEntityTags(lines []byte) bool {
	for line := range strings.Lines(view.String(lines)) {
		line = strings.TrimRight(line, " \t\n")
		if strings.HasPrefix(line, "#") {
			continue
		}
		for item := range strings.SplitSeq(line[strings.LastIndexByte(line, '\t')+1:], "|") {
			if _, _, found := entityTag(item); found {
				return true
			}
		}
	}
	return false
}
