package clean

import (
	"slices"
	"strings"
)

// FineWeb has the parameters of datatrove's FineWebQualityFilter.
type FineWeb struct {
	LinePunctThr         float64 `yaml:"line_punct_thr"`
	LinePunctExcludeZero bool    `yaml:"line_punct_exclude_zero"`
	// StopChars are the endings that count as punctuation. Each may be any string.
	StopChars           []string `yaml:"stop_chars"`
	ShortLineThr        float64  `yaml:"short_line_thr"`
	ShortLineLength     int      `yaml:"short_line_length"`
	CharDuplicatesRatio float64  `yaml:"char_duplicates_ratio"`
	NewLineRatio        float64  `yaml:"new_line_ratio"`
}

type fineWebFilter struct {
	FineWeb
	endings   [256][]string // by their last bytes
	anyEnding bool          // one of them is empty
}

func (p *FineWeb) compile() (filter, error) {
	f := &fineWebFilter{FineWeb: *p}
	for _, ending := range p.StopChars {
		if ending == "" {
			f.anyEnding = true
		} else {
			last := ending[len(ending)-1]
			f.endings[last] = append(f.endings[last], ending)
		}
	}
	return f, nil
}

func (f *fineWebFilter) judge(w *workspace, docs []*candidate) {
	var open []*candidate
	for _, doc := range docs {
		doc.Reason = f.checkLines(&w.counter, doc.Text)
		if doc.Reason == "" && !f.isSurelyNoList(doc.Text, w.tokenizer.MaxTokenSpan()) {
			open = append(open, doc)
		}
	}
	for _, doc := range w.tokenize(open) {
		ws, count := doc.words(), 0
		for _, token := range ws.tokens {
			count += int(min(ws.described[token].chars, 1))
		}
		if ratio(strings.Count(doc.Text, "\n"), count) > f.NewLineRatio {
			doc.Reason = "list_ratio"
		}
	}
}

// isSurelyNoList reports whether a text has enough words for its newlines, however it is tokenized. Most texts then need
// no tokens. It counts the parts between white space, since every partsPerWord of those make at least one word.
func (f *fineWebFilter) isSurelyNoList(text string, partsPerWord int) bool {
	const stride = 128 // bytes between looks at the ratio
	newlines, parts, afterSpace := strings.Count(text, "\n"), 0, 1
	for rest := text; rest != "" && partsPerWord > 0; rest = rest[min(stride, len(rest)):] {
		for _, b := range []byte(rest[:min(stride, len(rest))]) {
			parts += afterSpace & int(startsNoSpace[b])
			afterSpace = oneIf(b == ' ') | oneIf(b == '\n')
		}
		if ratio(newlines, parts/partsPerWord) <= f.NewLineRatio {
			return true
		}
	}
	return false
}

// startsNoSpace is 1 for each byte that starts no white space character.
var startsNoSpace = func() (table [256]uint8) {
	const wideSpaceLeads = "\xC2\xE1\xE2\xE3"
	for b := range table {
		table[b] = uint8(oneIf(b > ' ' && strings.IndexByte(wideSpaceLeads, byte(b)) < 0))
	}
	return table
}()

func (f *fineWebFilter) checkLines(c *counter, text string) (reason string) {
	c.reset(text, len(text)/bytesPerLine)
	var start, lines, punctuated, short, chars, repeatedChars int
	for line := range strings.SplitSeq(text, "\n") {
		lineChars := length(line)
		chars += lineChars
		if strip(line) != "" {
			lines++
			punctuated += oneIf(f.isPunctuated(line))
			short += oneIf(lineChars <= f.ShortLineLength)
			repeatedChars += oneIf(c.add(start, start+len(line))) * lineChars
		}
		start += len(line) + len("\n")
	}
	isExcused := punctuated == 0 && f.LinePunctExcludeZero
	switch {
	case lines == 0:
		return "empty"
	case ratio(punctuated, lines) < f.LinePunctThr && !isExcused:
		return "line_punct_ratio"
	case ratio(short, lines) > f.ShortLineThr:
		return "short_line_ratio"
	case ratio(repeatedChars, chars) > f.CharDuplicatesRatio:
		return "char_dup_ratio"
	}
	return ""
}

// isPunctuated reports whether a line, which must not be empty, ends with one of the StopChars.
func (f *fineWebFilter) isPunctuated(line string) bool {
	return f.anyEnding || slices.ContainsFunc(f.endings[line[len(line)-1]], func(ending string) bool { return strings.HasSuffix(line, ending) })
}
