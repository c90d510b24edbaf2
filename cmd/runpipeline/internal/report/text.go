package report

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/internal/escape"
)

// Beyond these many characters, a word or a phrase is cut short.
const wordLength, phraseLength = 40, 400

// A text is a user's, made fit to show. The template escapes its parts for HTML.
type text []part

type part struct {
	Text string
	// Sign means that it stands for what cannot be seen, and is set apart from the same characters as written.
	Sign bool
}

// showWord shows white space too, since a token may be nothing else.
func showWord(word string) text { return show(word, wordLength, "␣") }

func showPhrase(phrase string) text { return show(phrase, phraseLength, "") }

// showSetting takes a value from a manifest.
func showSetting(value any) text {
	if s, isString := value.(string); isString {
		return showPhrase(s)
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it came from JSON
	return showPhrase(strings.TrimSpace(encoded.String()))
}

// show returns a text that shares no memory with s.
func show(s string, most int, spaceSign string) (t text) {
	add := func(characters string, sign bool) {
		if last := len(t) - 1; last >= 0 && t[last].Sign == sign {
			t[last].Text += characters
		} else {
			t = append(t, part{strings.Clone(characters), sign})
		}
	}
	// Joiners and marks shape the letters of many scripts, so they get signs only where there are none.
	hasShape := strings.ContainsFunc(s, func(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.P, unicode.S) })
	for ; s != "" && most > 0; most-- {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == ' ' && spaceSign != "":
			add(spaceSign, true)
		case r != ' ' && (!hasShape || isUnseen(r) || r == utf8.RuneError && size == 1):
			add(strings.Trim(strconv.QuoteToASCII(s[:size]), `"`), true)
		default:
			add(s[:size], false)
		}
		s = s[size:]
	}
	if s != "" {
		add("…", true)
	}
	return t
}

func isUnseen(r rune) bool {
	if unicode.Is(unicode.Join_Control, r) {
		return false
	}
	return escape.Needed(r) || unicode.In(r, unicode.Cf, unicode.Z, unicode.Other_Default_Ignorable_Code_Point)
}
