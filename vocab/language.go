package vocab

import (
	"math"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/corpuspack/corpuspack/internal/lang"
	"github.com/corpuspack/corpuspack/internal/match"
	"github.com/corpuspack/corpuspack/internal/rulefile"
)

// A language is what the flags and the norm need besides a word's characters. All of it comes
// from the definitions in the language's rule files, which docs/languages.md lists.
// It serves one lexicon, since its matchers keep state.
type language struct {
	code string
	*wordLists

	numberNoise, number, lowerNumber, unaccentedNumber, stem, url lazyMatcher
	noise                                                         []match.Span // scratch
}

// wordLists are shared by all lexicons of a language.
type wordLists struct {
	stopWords, numberWords, exactNumberWords, currencyWords, domains map[string]bool
	norms                                                            map[string]string
}

var sharedWordLists sync.Map // by code

func wordListsOf(code string, rules *rulefile.Rules) *wordLists {
	if lists, found := sharedWordLists.Load(code); found {
		return lists.(*wordLists)
	}
	set := func(name string) map[string]bool {
		words := map[string]bool{}
		for _, word := range rules.Words(name) {
			words[word] = true
		}
		return words
	}
	lists := &wordLists{
		stopWords: set("stop_word"), numberWords: set("number_word"), exactNumberWords: set("exact_number_word"),
		currencyWords: set("currency_word"), domains: set("top_level_domain"), norms: map[string]string{},
	}
	for _, pair := range rules.Words("word_norm") {
		word, norm, _ := strings.Cut(pair, "=")
		lists.norms[word] = norm
	}
	sharedWordLists.Store(code, lists)
	return lists
}

func newLanguage(code string) (*language, error) {
	rules, err := lang.WordLists(code)
	if err != nil {
		return nil, err
	}
	// What is like a URL is the same in every language, whatever its tokenizer does with one.
	neutral, err := lang.WordLists(lang.Neutral)
	if err != nil {
		return nil, err
	}
	// In these patterns, a dot stands for any character at all.
	named := func(before, name, after string) lazyMatcher {
		if rules.Pattern(name) == "" {
			return lazyMatcher{}
		}
		return lazyMatcher{source: before + "(?s:" + rules.Pattern(name) + ")" + after}
	}
	return &language{
		code: code, wordLists: wordListsOf(code, rules),
		numberNoise:      named("", "number_noise", ""),
		number:           named("", "number", `\Z`),
		lowerNumber:      named("", "lower_number", `\Z`),
		unaccentedNumber: named("", "unaccented_number", `\Z`),
		stem:             named("^", "stem", ""),
		url:              lazyMatcher{source: neutral.URL},
	}, nil
}

// A lazyMatcher compiles its pattern when it is first needed. Without a pattern it matches nothing.
type lazyMatcher struct {
	source  string
	matcher *match.Matcher
}

func (m *lazyMatcher) exists() bool { return m.source != "" }

func (m *lazyMatcher) get() *match.Matcher {
	if m.matcher == nil {
		pattern, _ := match.Compile(m.source) // it is built in, and takes linear time
		m.matcher = pattern.NewMatcher(&match.Budget{Steps: math.MaxInt64})
	}
	return m.matcher
}

func (m *lazyMatcher) matches(text string) bool { return m.exists() && m.get().Match(text) }

func (l *language) likeNumber(text string) bool {
	text = l.withoutNoise(text)
	if l.exactNumberWords[text] || l.number.matches(text) {
		return true
	}
	if lower := Lower(text); l.numberWords[lower] || l.lowerNumber.matches(lower) {
		return true
	}
	return l.unaccentedNumber.exists() && l.unaccentedNumber.matches(Lower(withoutAccents(text)))
}

// withoutNoise takes out what does not count in a number, such as a sign and separators.
func (l *language) withoutNoise(text string) string {
	if !l.numberNoise.exists() {
		return text
	}
	l.noise = l.numberNoise.get().AppendAll(l.noise[:0], text)
	if len(l.noise) == 0 {
		return text
	}
	var rest strings.Builder
	start := 0
	for _, noise := range l.noise {
		rest.WriteString(text[start:noise.Start])
		start = noise.End
	}
	rest.WriteString(text[start:])
	return rest.String()
}

// withoutAccents removes combining marks. It decomposes a character at a time, since package norm would put a joiner into a long run of marks.
func withoutAccents(text string) string {
	var bare strings.Builder
	for _, r := range text {
		for _, part := range norm.NFD.String(string(r)) {
			if !unicode.Is(unicode.Mn, part) {
				bare.WriteRune(part)
			}
		}
	}
	return bare.String()
}

var isCurrencySign = match.In(unicode.Sc)

func (l *language) isCurrency(text string) bool {
	return all(text, isCurrencySign) || l.currencyWords[text]
}

// specialNorm returns a word's norm where that is not its lower case, and else "".
func (l *language) specialNorm(text string) string {
	switch {
	case baseNorms[text] != "":
		return baseNorms[text]
	case l.stem.exists():
		stem, _ := l.stem.get().Search(text)
		return text[:stem.End]
	}
	return l.norms[text]
}

func (l *language) likeURL(text string) bool {
	hasScheme := strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")
	if hasScheme || strings.HasPrefix(text, "www.") && text != "www." {
		return true
	}
	dot := strings.LastIndexByte(text, '.')
	if dot < 0 || dot == len(text)-1 || text[0] == '.' || strings.Contains(text, "@") {
		return false
	}
	if domain, _, _ := strings.Cut(text[dot+1:], ":"); strings.HasSuffix(domain, "/") || l.domains[domain] {
		return true
	}
	return l.url.matches(text)
}
