// Package unsegmented notices text in scripts that have no spaces between words, such as
// Chinese and Thai. Rules cut at spaces and punctuation, so they leave whole phrases of it as tokens.
package unsegmented

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/escape"
)

// A script is written without spaces. phraseLetters is more letters than nearly any of its words has, not counting marks.
type script struct {
	name          string
	letters       *unicode.RangeTable
	phraseLetters float64
}

const hanOrKana = "Chinese or Japanese"

var scripts = []script{
	{hanOrKana, unicode.Han, 6}, {hanOrKana, unicode.Hiragana, 7}, {hanOrKana, unicode.Katakana, 14},
	{"Thai", unicode.Thai, 13}, {"Lao", unicode.Lao, 12}, {"Khmer", unicode.Khmer, 10},
	{"Burmese", unicode.Myanmar, 8}, {"Tibetan", unicode.Tibetan, 13},
	{"Tai Tham", unicode.Tai_Tham, 10}, {"New Tai Lue", unicode.New_Tai_Lue, 13}, {"Yi", unicode.Yi, 6},
	{"Javanese", unicode.Javanese, 10}, {"Balinese", unicode.Balinese, 10},
}

// firstLetter is where the first of those scripts starts in Unicode.
const firstLetter = 0x0E00

const (
	// sampleBytes is how much text a sample judges.
	sampleBytes = 4_000_000
	// A document is unsegmented if phrases have this share of its letters. A name or a quotation has less.
	documentShare = 0.4
	// There is a warning if such documents have this share of a sample's text.
	sampleShare = 0.1
)

// A Sample judges the first few megabytes of the documents that it is given. The zero value is empty.
type Sample struct {
	bytes, unsegmentedBytes int
	// Of the first unsegmented document.
	id, phrase, script string
}

// Full reports whether more documents would be ignored.
func (s *Sample) Full() bool { return s.bytes >= sampleBytes }

// Add takes a tokenized batch.
func (s *Sample) Add(batch *document.Batch) {
	for i := 0; i < batch.Len() && !s.Full(); i++ {
		s.AddDoc(batch.Doc(i).ID(), batch.Doc(i))
	}
}

// AddDoc takes a tokenized document, and the id by which to name it.
func (s *Sample) AddDoc(id string, doc document.Doc) {
	text := doc.Text()[:min(len(doc.Text()), sampleBytes)]
	s.bytes += len(text)
	if !strings.ContainsFunc(text, func(r rune) bool { return scriptOf(r) != nil }) {
		return
	}
	var letters, inPhrases, judgedBytes int
	var phrase, name string
	for _, token := range doc.Tokens() {
		count, phraseScript := measure(token.Text)
		letters += count
		if phraseScript != nil {
			inPhrases += count
			if phrase == "" {
				phrase, name = token.Text, phraseScript.name
			}
		}
		if judgedBytes += len(token.Text); judgedBytes >= len(text) {
			break
		}
	}
	if phrase == "" || float64(inPhrases) < documentShare*float64(letters) {
		return
	}
	s.unsegmentedBytes += len(text)
	if s.phrase == "" {
		s.id, s.phrase, s.script = escape.Quote(id, 200), escape.Quote(phrase, 20), name
	}
}

// measure counts a token's letters. If it is too long to be a word of a script without spaces, it returns that script too.
func measure(token string) (letters int, phraseScript *script) {
	length := 0.0 // as a share of a phrase's
	for _, r := range token {
		if !unicode.IsLetter(r) {
			continue
		}
		letters++
		if found := scriptOf(r); found != nil {
			if length += 1 / found.phraseLetters; length > 0.999 {
				phraseScript = found
			}
		}
	}
	return letters, phraseScript
}

func scriptOf(r rune) *script {
	if r < firstLetter || !unicode.IsLetter(r) {
		return nil
	}
	if i := slices.IndexFunc(scripts, func(s script) bool { return unicode.Is(s.letters, r) }); i >= 0 {
		return &scripts[i]
	}
	return nil
}

// Warnings has an entry if a notable part of the sample is unsegmented.
func (s *Sample) Warnings() []string {
	if s.phrase == "" || float64(s.unsegmentedBytes) < sampleShare*float64(s.bytes) {
		return nil
	}
	warning := fmt.Sprintf("%s text has no spaces between its words, so whole phrases are single tokens, such as the one that starts %s in document %s; "+
		"cut it into words with a segmenter first, and give the text with spaces between them, lists of tokens with --tokens-key, or spaCy's DocBins",
		s.script, s.phrase, s.id)
	if s.script == hanOrKana {
		warning += "; or for single characters, pass --tokenizer zh"
	}
	return []string{warning}
}
