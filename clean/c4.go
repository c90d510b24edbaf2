package clean

import (
	"encoding/binary"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/internal/match"
	"github.com/corpuspack/corpuspack/internal/view"
)

// C4 has the parameters of datatrove's C4QualityFilter. -1 turns a limit off.
type C4 struct {
	// SplitParagraph means that the rules apply to lines. Otherwise they apply to sentences.
	SplitParagraph        bool `yaml:"split_paragraph"`
	RemoveCitations       bool `yaml:"remove_citations"`
	FilterNoTerminalPunct bool `yaml:"filter_no_terminal_punct"`
	MinNumSentences       int  `yaml:"min_num_sentences"`
	MinWordsPerLine       int  `yaml:"min_words_per_line"`
	MaxWordLength         int  `yaml:"max_word_length"`
	FilterLoremIpsum      bool `yaml:"filter_lorem_ipsum"`
	FilterJavascript      bool `yaml:"filter_javascript"`
	FilterCurlyBracket    bool `yaml:"filter_curly_bracket"`
	FilterPolicy          bool `yaml:"filter_policy"`
}

var policyPhrases = []string{"terms of use", "privacy policy", "cookie policy", "uses cookies", "use of cookies", "use cookies"}

type c4Filter struct{ C4 }

func (c *C4) compile() (filter, error) { return &c4Filter{*c}, nil }

func (f *c4Filter) judge(w *workspace, docs []*candidate) {
	if !f.SplitParagraph {
		f.judgeBySentence(w, docs)
		return
	}
	// Every line has a sentence, so only a document that keeps few lines needs tokens to count them.
	type shortDoc struct {
		doc   *candidate
		text  string
		lines []*candidate
	}
	var short []shortDoc
	var allLines []*candidate
	for _, doc := range docs {
		kept, count := f.keepLines(w, doc, splitLines(doc.Text), '\n')
		if !doc.Kept() {
			continue
		} else if count >= f.MinNumSentences {
			doc.rewrite(strip(kept))
			continue
		}
		first := len(allLines)
		for _, line := range strings.Split(kept, "\n")[:count] {
			allLines = append(allLines, &candidate{Verdict: Verdict{Text: line}})
		}
		short = append(short, shortDoc{doc, kept, allLines[first:]})
	}
	w.tokenize(allLines)
	for _, s := range short {
		if count, err := countSentences(s.lines); err != nil {
			s.doc.Err = err
		} else if count < f.MinNumSentences {
			s.doc.Reason = "too_few_sentences"
		} else {
			s.doc.rewrite(strip(s.text))
		}
	}
}

func (f *c4Filter) judgeBySentence(w *workspace, docs []*candidate) {
	for _, doc := range w.tokenize(docs) {
		if kept, count := f.keepLines(w, doc, doc.sentences(), ' '); doc.Kept() && count < f.MinNumSentences {
			doc.Reason = "too_few_sentences"
		} else if doc.Kept() {
			doc.rewrite(strip(kept))
		}
	}
}

func countSentences(lines []*candidate) (count int, _ error) {
	for _, line := range lines {
		if line.Err == nil {
			for range line.sentences() {
				count++
			}
		}
		if line.Err != nil {
			return 0, line.Err
		}
	}
	return count, nil
}

func (doc *candidate) rewrite(text string) {
	if text != doc.Text {
		doc.Text, doc.source = text, nil
	}
}

// keepLines returns the lines that pass, joined, and their number. A line may also reject its document, which then gets a reason.
func (f *c4Filter) keepLines(w *workspace, doc *candidate, lines iter.Seq[string], separator byte) (joined string, count int) {
	w.kept = slices.Grow(w.kept[:0], len(doc.Text))
	for line := range lines {
		line = strip(line)
		cited := line // its words are counted with their citations
		if f.RemoveCitations && strings.Contains(line, "[") {
			w.uncited = appendWithoutCitations(w.uncited[:0], line)
			line = view.String(w.uncited)
		}
		if f.FilterNoTerminalPunct && !endsSentence(line) {
			continue
		}
		if !hasWords(cited, f.MinWordsPerLine) || f.MaxWordLength != -1 && hasLongWord(cited, f.MaxWordLength) {
			continue
		}
		w.lower = appendLower(w.lower[:0], line)
		has := func(phrase string) bool { return strings.Contains(view.String(w.lower), phrase) }
		switch {
		case f.FilterLoremIpsum && has("lorem ipsum"):
			doc.Reason = "lorem_ipsum"
			return "", 0
		case f.FilterJavascript && has("javascript"):
			continue
		case f.FilterCurlyBracket && has("{"):
			doc.Reason = "curly_bracket"
			return "", 0
		case f.FilterPolicy && slices.ContainsFunc(policyPhrases, has):
			continue
		}
		if count++; count > 1 {
			w.kept = append(w.kept, separator)
		}
		w.kept = append(w.kept, line...)
	}
	if view.String(w.kept) == doc.Text {
		return doc.Text, count
	}
	return string(w.kept), count
}

// hasWords reports whether a line has at least so many. C4's words are what lies between white space.
func hasWords(line string, count int) bool {
	afterSpace := true
	for _, r := range line {
		isSpace := r == ' ' || (r < ' ' || r >= utf8.RuneSelf) && match.IsSpace(r)
		if count -= oneIf(afterSpace) &^ oneIf(isSpace); count <= 0 {
			break
		}
		afterSpace = isSpace
	}
	return count <= 0
}

// hasLongWord reports whether a word has more characters than a limit.
func hasLongWord(line string, limit int) bool {
	// No word that ends within the next limit bytes is too long.
	for limit >= 0 && len(line) > limit {
		space := strings.LastIndexByte(line[:limit+1], ' ')
		if space < 0 {
			break
		}
		line = line[space+1:]
	}
	if len(line) <= limit {
		return false
	}
	for word := range strings.FieldsFuncSeq(line, match.IsSpace) {
		if len(word) > limit && length(word) > limit {
			return true
		}
	}
	return false
}

func endsSentence(line string) bool {
	return line != "" && strings.IndexByte(`.?!"'`, line[len(line)-1]) >= 0 && !strings.HasSuffix(line, "...")
}

// appendWithoutCitations leaves out [edit], [citation needed], and brackets that hold only digits or nothing.
func appendWithoutCitations(dst []byte, line string) []byte {
	for {
		before, after, found := strings.Cut(line, "[")
		if dst = append(dst, before...); !found {
			return dst
		}
		if rest, found := strings.CutPrefix(strings.TrimLeftFunc(after, isDigit), "]"); found {
			line = rest
		} else if rest, found := strings.CutPrefix(after, "edit]"); found {
			line = rest
		} else if rest, found := strings.CutPrefix(after, "citation needed]"); found {
			line = rest
		} else {
			dst, line = append(dst, '['), after
		}
	}
}

// appendLower is str.lower, as far as that matters for finding C4's phrases. Only two characters besides A to Z
// become ASCII: the Kelvin sign, and İ, whose i is followed by a combining dot and so is in no phrase.
func appendLower(dst []byte, line string) []byte {
	line = strings.ReplaceAll(line, "\u212A", "k")
	for ; len(line) >= 8; line = line[8:] {
		x := load8(line)
		low := x &^ highBits
		isUpper := (low + (0x80-'A')*lowBits) &^ (low + (0x7F-'Z')*lowBits) &^ x & highBits
		dst = binary.LittleEndian.AppendUint64(dst, x|isUpper>>2)
	}
	for _, b := range []byte(line) {
		if 'A' <= b && b <= 'Z' {
			b += 'a' - 'A'
		}
		dst = append(dst, b)
	}
	return dst
}
