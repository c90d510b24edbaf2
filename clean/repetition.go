package clean

import (
	"fmt"
	"slices"
	"strings"
)

// GopherRepetition has the parameters of datatrove's GopherRepetitionFilter. Of the first four, 0 turns a check off.
type GopherRepetition struct {
	DupLineFrac     float64      `yaml:"dup_line_frac"`
	DupParaFrac     float64      `yaml:"dup_para_frac"`
	DupLineCharFrac float64      `yaml:"dup_line_char_frac"`
	DupParaCharFrac float64      `yaml:"dup_para_char_frac"`
	TopNGrams       []NGramLimit `yaml:"top_n_grams"`
	DupNGrams       []NGramLimit `yaml:"dup_n_grams"`
}

// An NGramLimit is the largest share of a text's characters that n-grams of N words may take.
type NGramLimit struct {
	N        int
	Fraction float64
}

type repetitionFilter struct {
	GopherRepetition
	topReasons, dupReasons []string // by limit
}

func (g *GopherRepetition) compile() (filter, error) {
	f := &repetitionFilter{GopherRepetition: *g}
	f.TopNGrams, f.DupNGrams = slices.Clone(g.TopNGrams), slices.Clone(g.DupNGrams)
	for _, limit := range slices.Concat(g.TopNGrams, g.DupNGrams) {
		if limit.N < 1 {
			return nil, fmt.Errorf("an n-gram cannot have %d words; give 1 or more", limit.N)
		}
	}
	for _, limit := range g.TopNGrams {
		f.topReasons = append(f.topReasons, fmt.Sprintf("top_%d_gram", limit.N))
	}
	for _, limit := range g.DupNGrams {
		f.dupReasons = append(f.dupReasons, fmt.Sprintf("duplicated_%d_n_grams", limit.N))
	}
	return f, nil
}

func (f *repetitionFilter) judge(w *workspace, docs []*candidate) {
	var open []*candidate
	for _, doc := range docs {
		doc.Reason = f.checkLines(&w.counter, doc.Text)
		if doc.Reason == "" && len(f.TopNGrams)+len(f.DupNGrams) > 0 {
			open = append(open, doc)
		}
	}
	for _, doc := range w.tokenize(open) {
		w.ngrams.reset(doc.words(), windowTokens)
		doc.Reason = f.checkNGrams(&w.ngrams, &w.counter, length(doc.Text))
	}
}

func (f *repetitionFilter) checkLines(c *counter, text string) (reason string) {
	if text == "" {
		return "empty"
	}
	chars := length(text)
	switch share, repeatedChars := repeatedParts(c, strip(text), "\n\n"); {
	case exceeds(share, f.DupParaFrac):
		return "dup_para_frac"
	case exceeds(ratio(repeatedChars, chars), f.DupParaCharFrac):
		return "dup_para_char_frac"
	}
	switch share, repeatedChars := repeatedParts(c, text, "\n"); {
	case exceeds(share, f.DupLineFrac):
		return "dup_line_frac"
	case exceeds(ratio(repeatedChars, chars), f.DupLineCharFrac):
		return "dup_line_char_frac"
	}
	return ""
}

// repeatedParts cuts a text at each run of newlines that is at least as long as the separator. It returns
// the share of the parts that repeat an earlier one, and their characters. The first and last parts may be empty.
func repeatedParts(c *counter, text, separator string) (share float64, chars int) {
	c.reset(text, len(text)/bytesPerLine)
	repeats := 0
	for start, parts := 0, 1; ; parts++ {
		part, rest, found := strings.Cut(text[start:], separator)
		if c.add(start, start+len(part)) {
			repeats++
			chars += length(part)
		}
		if !found {
			return ratio(repeats, parts), chars
		}
		start = len(text) - len(strings.TrimLeft(rest, "\n"))
	}
}

// bytesPerLine is a guess, which only sizes tables.
const bytesPerLine = 50

func (f *repetitionFilter) checkNGrams(g *ngrams, c *counter, chars int) (reason string) {
	for i, limit := range f.TopNGrams {
		isOver := func(part int) bool { return ratio(part, chars) > limit.Fraction }
		if limit.N <= g.count && isOver(g.topCharsBound(limit.N)) && isOver(g.topChars(c, limit.N)) {
			return f.topReasons[i]
		}
	}
	for i, limit := range f.DupNGrams {
		isOver := func(part int) bool { return ratio(part, chars) > limit.Fraction }
		if isOver(0) || limit.N <= g.count && isOver(g.repeatedCharsBound(limit.N)) && isOver(g.repeatedChars(c, limit.N)) {
			return f.dupReasons[i]
		}
	}
	return ""
}
