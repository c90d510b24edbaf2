package rulefile

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// caseOverhead is about what a special case costs besides its text.
const caseOverhead = 64

// A spelling changes the texts of a special case's tokens in place.
type spelling func(tokens []Token)

var spellings = map[string]spelling{
	"capitalized": func(tokens []Token) {
		first, width := utf8.DecodeRuneInString(tokens[0].Text)
		tokens[0].Text = string(unicode.ToTitle(first)) + tokens[0].Text[width:]
	},
	"upper": func(tokens []Token) {
		for i := range tokens {
			tokens[i].Text = strings.ToUpper(tokens[i].Text)
		}
	},
}

func spellingsNamed(names []string) (named []spelling, ok bool) {
	for _, name := range names {
		if spellings[name] == nil || len(names) > len(spellings) {
			return nil, false
		}
		named = append(named, spellings[name])
	}
	return named, true
}

// addSpelled adds a special case as it is written, and in each of the other spellings.
func (r *reader) addSpelled(tokens []Token, others []spelling) {
	r.addCase(tokens...)
	for _, respell := range others {
		other := slices.Clone(tokens)
		respell(other)
		r.addCase(other...)
	}
}

func (r *reader) addCase(tokens ...Token) {
	var key strings.Builder
	for _, t := range tokens {
		key.WriteString(t.Text)
	}
	r.cases[key.String()] = tokens
}

// looksLikeACase finds a norm or a quoted text, and not an emoticon such as =D.
var looksLikeACase = regexp.MustCompile(`\pL\.?=\pL\pL|(^|\s)"\pL`)

// keep adds each word of a line as a special case of one token.
func (r *reader) keep(line string, others []spelling) error {
	if looksLikeACase.MatchString(line) {
		return errors.New("keep takes bare words; put one with a norm or in quotes under cases")
	}
	words, err := r.items(wordsKind, line)
	for _, word := range words {
		r.addSpelled([]Token{{Text: word}}, others)
	}
	return err
}

// addCases adds the special case on a line, once for each word of each {name} in it.
func (r *reader) addCases(line string, others []spelling) error {
	lines := []string{line}
	for _, key := range slices.Compact(slices.Sorted(slices.Values(reference.FindAllString(line, -1)))) {
		words, err := r.lookUp(key, wordsKind)
		if err != nil {
			return err
		}
		var expanded []string
		for _, l := range lines {
			for _, word := range words {
				if hasSpace(word) {
					word = strconv.Quote(word)
				}
				if err := r.spend(caseOverhead + len(l) + strings.Count(l, key)*len(word)); err != nil {
					return err
				}
				expanded = append(expanded, strings.ReplaceAll(l, key, word))
			}
		}
		lines = expanded
	}
	for _, l := range lines {
		tokens, err := parseCase(l)
		if err != nil || len(tokens) == 0 {
			return err
		}
		r.addSpelled(tokens, others)
	}
	return nil
}

// parseCase reads tokens such as: ca=can n't=not
func parseCase(line string) (tokens []Token, err error) {
	for line != "" {
		var t Token
		if t.Text, line, err = cutText(line); err != nil {
			return nil, err
		}
		if rest, hasNorm := strings.CutPrefix(line, "="); hasNorm {
			if t.Norm, line, err = cutText(rest); err != nil {
				return nil, err
			}
		}
		tokens = append(tokens, t)
		line = strings.TrimLeft(line, " \t")
	}
	return tokens, nil
}

// cutText takes a quoted text, or a bare one that runs to the next space or equals sign.
func cutText(line string) (text, rest string, err error) {
	if strings.HasPrefix(line, `"`) {
		quoted, _ := strconv.QuotedPrefix(line) // if there is none, Unquote fails
		text, err = strconv.Unquote(quoted)
		rest = line[len(quoted):]
	} else if end := strings.IndexAny(line, " \t="); end >= 0 {
		text, rest = line[:end], line[end:]
	} else {
		text = line
	}
	if err != nil || text == "" || !utf8.ValidString(text) {
		return "", "", errors.New(`a token or norm is empty or badly quoted; write TEXT, TEXT=NORM or "TEXT"="NORM"`)
	}
	return text, rest, nil
}

// except removes special cases that a table has made by accident.
func (r *reader) except(line string) error {
	for _, word := range splitWords(line) {
		if r.cases[word] == nil {
			return fmt.Errorf("%q is not a special case; remove it from this list, or move the list below the case", word)
		}
		delete(r.cases, word)
	}
	return nil
}

// respell copies the special cases that contain one text, with another in its place.
func (r *reader) respell(line string) error {
	pair := strings.Fields(line)
	if len(pair) != 2 {
		return errors.New("this is not a pair; write a text and then its other spelling")
	}
	if err := r.spend(len(r.cases)); err != nil {
		return err
	}
	originals := map[string][]Token{}
	for key, tokens := range r.cases {
		if strings.Contains(key, pair[0]) {
			originals[key] = tokens
		}
	}
	for _, key := range slices.Sorted(maps.Keys(originals)) {
		if err := r.spend(caseOverhead + len(key) + strings.Count(key, pair[0])*len(pair[1])); err != nil {
			return err
		}
		tokens := slices.Clone(originals[key])
		for i := range tokens {
			tokens[i].Text = strings.ReplaceAll(tokens[i].Text, pair[0], pair[1])
		}
		r.addCase(tokens...)
	}
	return nil
}
