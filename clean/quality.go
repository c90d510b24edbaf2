package clean

import "strings"

// GopherQuality has the parameters of datatrove's GopherQualityFilter. 0 turns a check off.
type GopherQuality struct {
	MinDocWords           int     `yaml:"min_doc_words"`
	MaxDocWords           int     `yaml:"max_doc_words"`
	MinAvgWordLength      float64 `yaml:"min_avg_word_length"`
	MaxAvgWordLength      float64 `yaml:"max_avg_word_length"`
	MaxSymbolWordRatio    float64 `yaml:"max_symbol_word_ratio"`
	MaxBulletLinesRatio   float64 `yaml:"max_bullet_lines_ratio"`
	MaxEllipsisLinesRatio float64 `yaml:"max_ellipsis_lines_ratio"`
	// MaxNonAlphaWordsRatio is, despite its name, the least share of words that have a letter.
	MaxNonAlphaWordsRatio float64  `yaml:"max_non_alpha_words_ratio"`
	MinStopWords          int      `yaml:"min_stop_words"`
	StopWords             []string `yaml:"stop_words"`
}

type qualityFilter struct {
	GopherQuality
	stopWords map[string]int // a number for each, from 0
}

func (g *GopherQuality) compile() (filter, error) {
	f := &qualityFilter{*g, map[string]int{}}
	for i, stopWord := range g.StopWords {
		f.stopWords[stopWord] = i
	}
	return f, nil
}

func (f *qualityFilter) judge(w *workspace, docs []*candidate) {
	seen := make([]bool, len(f.StopWords))
	for _, doc := range w.tokenize(docs) {
		doc.Reason = f.check(doc.Text, doc.words(), seen)
	}
}

func (f *qualityFilter) check(text string, ws words, seen []bool) (reason string) {
	all, realWords, realChars, withLetter := 0, 0, 0, 0
	for _, token := range ws.tokens {
		w := &ws.described[token]
		all += int(min(w.chars, 1))
		realWords += oneIf(w.isReal)
		realChars += oneIf(w.isReal) * int(w.chars)
		withLetter += oneIf(w.hasLetter)
	}
	switch {
	case lacks(float64(realWords), float64(f.MinDocWords)):
		return "gopher_short_doc"
	case exceeds(float64(realWords), float64(f.MaxDocWords)):
		return "gopher_long_doc"
	case lacks(ratio(realChars, realWords), f.MinAvgWordLength):
		return "gopher_below_avg_threshold"
	case exceeds(ratio(realChars, realWords), f.MaxAvgWordLength):
		return "gopher_above_avg_threshold"
	case exceeds(ratio(strings.Count(text, "#"), all), f.MaxSymbolWordRatio):
		return "gopher_too_many_hashes"
	case exceeds(ratio(strings.Count(text, "...")+strings.Count(text, "…"), all), f.MaxSymbolWordRatio):
		return "gopher_too_many_ellipsis"
	}
	lines, bullets, ellipses := 0, 0, 0
	for line := range splitLines(text) {
		line = strip(line)
		lines++
		bullets += oneIf(strings.HasPrefix(line, "•") || strings.HasPrefix(line, "-"))
		ellipses += oneIf(strings.HasSuffix(line, "...") || strings.HasSuffix(line, "…"))
	}
	switch {
	case exceeds(ratio(bullets, lines), f.MaxBulletLinesRatio):
		return "gopher_too_many_bullets"
	case exceeds(ratio(ellipses, lines), f.MaxEllipsisLinesRatio):
		return "gopher_too_many_end_ellipsis"
	case lacks(ratio(withLetter, all), f.MaxNonAlphaWordsRatio):
		return "gopher_below_alpha_threshold"
	case !f.hasStopWords(ws, seen):
		return "gopher_enough_stop_words"
	}
	return ""
}

// hasStopWords reports whether there are enough distinct ones. seen is scratch, with an element for each stop word.
func (f *qualityFilter) hasStopWords(ws words, seen []bool) bool {
	clear(seen)
	missing := f.MinStopWords
	for text := range ws.texts() {
		if missing <= 0 {
			break
		}
		if i, isStopWord := f.stopWords[text]; isStopWord && !seen[i] {
			seen[i] = true
			missing--
		}
	}
	return missing <= 0
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
