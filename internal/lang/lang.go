// Package lang holds the built-in languages: their tokenizer rules, and what a lexicon needs to know of them.
// Each is a folder of rule files, which is read when the language is first asked for.
// docs/rules.md describes the format, and docs/languages.md the languages.
package lang

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/corpuspack/corpuspack/internal/rulefile"
)

// Besides the languages, there are folders with longer names, for rules that several languages share.
//
//go:embed */*.rules */*.gz
var files embed.FS

const (
	// Neutral is spaCy's code for rules that are of no one language.
	Neutral = "xx"
	// Chinese is cut into characters, and not into words.
	Chinese = "zh"
	// Korean has the rules of spaCy's trained pipelines, and not the segmenter of its blank one.
	Korean = "ko"
)

// longestCode tells a language's folder from one of shared rules.
const longestCode = 3

// segmented are the languages that spaCy cuts only with a segmenter. Their folders hold just word lists.
var segmented = []string{"ja", "th", "vi"}

// Codes returns all of spaCy's languages, in order.
func Codes() []string {
	var codes []string
	folders, _ := files.ReadDir(".") // it is embedded
	for _, folder := range folders {
		if Has(folder.Name()) {
			codes = append(codes, folder.Name())
		}
	}
	return codes
}

// Tokenized returns the [Codes] that have [Rules].
func Tokenized() []string {
	return slices.DeleteFunc(Codes(), func(code string) bool { return slices.Contains(segmented, code) })
}

// Has reports whether a code is among the [Codes].
func Has(code string) bool {
	_, err := fs.Stat(files, code)
	return err == nil && len(code) <= longestCode && code != "."
}

// SegmenterRemedy says how text gets in if only a segmenter can cut it.
const SegmenterRemedy = "tokenize the text in spaCy, and give its DocBins as the input, or JSON Lines or a table with --tokens-key for the list of tokens"

// CheckRuleBased fails for a language that spaCy tokenizes only with a segmenter.
func CheckRuleBased(code string) error {
	if slices.Contains(segmented, code) {
		return fmt.Errorf("spaCy cuts %s with a segmenter of its own, not with rules, so corpuspack cannot match it; leave out --tokenizer, %s", code, SegmenterRemedy)
	}
	return nil
}

// Rules returns a language's rules for the tokenizer, which must not be changed.
func Rules(code string) (*rulefile.Rules, error) {
	if !Has(code) {
		return nil, fmt.Errorf("%.40q is not one of spaCy's language codes (%s); give one of those, or a path, as in ./%.40s", code, strings.Join(Tokenized(), " "), code)
	}
	if err := CheckRuleBased(code); err != nil {
		return nil, err
	}
	return readFolder(code)
}

// WordLists returns the rules that define a language's word lists, which must not be changed. Every language has them.
func WordLists(code string) (*rulefile.Rules, error) {
	if !Has(code) {
		return nil, fmt.Errorf("%.40q is not one of spaCy's language codes (%s); give one of those, or %s for no stop words or number words", code, strings.Join(Codes(), " "), Neutral)
	}
	return readFolder(code)
}

var read sync.Map // by folder: a func that returns its rules

func readFolder(name string) (*rulefile.Rules, error) {
	once, _ := read.LoadOrStore(name, sync.OnceValues(func() (*rulefile.Rules, error) {
		folder, _ := fs.Sub(files, name) // the name is valid
		return rulefile.Read(folder, readFolder)
	}))
	return once.(func() (*rulefile.Rules, error))()
}
