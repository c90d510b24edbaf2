package vocab

import (
	"fmt"
	"math"
	"strings"

	"github.com/corpuspack/corpuspack/internal/lang"
	"github.com/corpuspack/corpuspack/internal/match"
	"github.com/corpuspack/corpuspack/internal/rulefile"
)

// A language is what the flags need besides a word's characters.
type language struct {
	code                            string
	stopWords, numberWords, domains map[string]bool
	ordinalEndings                  []string

	rules *rulefile.Rules
	url   *match.Matcher // made when first needed
}

func newLanguage(code string) (*language, error) {
	if code != "en" && code != lang.Neutral {
		return nil, fmt.Errorf("there are no stop words or number words for %.40q; use en, or %s, which has none", code, lang.Neutral)
	}
	rules, err := lang.Rules(code)
	if err != nil {
		return nil, err
	}
	set := func(name string) map[string]bool {
		words := map[string]bool{}
		for _, word := range rules.Words(name) {
			words[word] = true
		}
		return words
	}
	return &language{
		code: code, stopWords: set("stop_word"), numberWords: set("number_word"), domains: set("top_level_domain"),
		ordinalEndings: rules.Words("ordinal_ending"), rules: rules,
	}, nil
}

var digitGroups = strings.NewReplacer(",", "", ".", "")

func (l *language) likeNumber(text string) bool {
	for _, sign := range []string{"+", "-", "±", "~"} {
		if rest, signed := strings.CutPrefix(text, sign); signed {
			text = rest
			break
		}
	}
	text = Lower(digitGroups.Replace(text))
	numerator, denominator, isFraction := strings.Cut(text, "/")
	for _, ending := range l.ordinalEndings {
		if number, found := strings.CutSuffix(text, ending); found && all(number, isDigit) {
			return true
		}
	}
	return all(numerator, isDigit) && (!isFraction || all(denominator, isDigit)) || l.numberWords[text]
}

func (l *language) likeURL(text string) bool {
	if strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "www.") && text != "www." {
		return true
	}
	dot := strings.LastIndexByte(text, '.')
	if dot < 0 || dot == len(text)-1 || text[0] == '.' || strings.Contains(text, "@") {
		return false
	}
	if domain, _, _ := strings.Cut(text[dot+1:], ":"); strings.HasSuffix(domain, "/") || l.domains[domain] {
		return true
	}
	if l.url == nil {
		pattern, _ := match.Compile(l.rules.URL) // it is built in, and takes linear time
		l.url = pattern.NewMatcher(&match.Budget{Steps: math.MaxInt64})
	}
	return l.url.Match(text)
}
