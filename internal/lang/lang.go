// Package lang holds the rules of the built-in languages, which docs/rules.md describes.
package lang

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/corpuspack/corpuspack/internal/rulefile"
)

//go:embed */*.rules
var files embed.FS

// Neutral is spaCy's code for rules that are of no one language.
const Neutral = "xx"

// spaCy's languages, by where their rules are.
var (
	builtIn     = strings.Fields("en xx de es it pt")
	likeNeutral = strings.Fields("af az bo cs dsb et eu gu he hi hr hy is kmr kn lv ml mr ne sa si sk sq ta te ur yo")
	onlyInSpaCy = strings.Fields(`am ar bg bn ca da el fa fi fo fr ga gd grc hsb ht hu id ky la lb lg lij lt mk ms nb nl nn
		pl ro ru sl sr sv ti tl tn tr tt uk`)
	segmented = strings.Fields("ja ko th vi zh")
)

// folderOf returns the name of the built-in rules for a language, or an error that says how to get its rules.
func folderOf(code string) (string, error) {
	switch {
	case slices.Contains(builtIn, code):
		return code, nil
	case slices.Contains(likeNeutral, code):
		return Neutral, nil
	case slices.Contains(onlyInSpaCy, code):
		return "", fmt.Errorf(`the rules for %[1]s are not built in; save spaCy's with python -c "import spacy; spacy.blank('%[1]s').to_disk('%[1]s')" and give --tokenizer ./%[1]s`, code)
	}
	return "", cmp.Or(CheckRuleBased(code), fmt.Errorf("%.40q is not one of spaCy's language codes; give one such as %s, or a path, as in ./%.40s", code, strings.Join(builtIn, ", "), code))
}

// CheckRuleBased fails for a language that spaCy does not tokenize by rules.
func CheckRuleBased(code string) error {
	if slices.Contains(segmented, code) {
		return fmt.Errorf("spaCy cuts %s with a segmenter of its own, not with rules, so corpuspack cannot match it; tokenize the text there, and give the DocBins or JSON Lines of tokens as the input", code)
	}
	return nil
}

var read sync.Map // by folder: a func that returns its rules

// Rules returns a language's rules, which must not be changed.
func Rules(code string) (*rulefile.Rules, error) {
	name, err := folderOf(code)
	if err != nil {
		return nil, err
	}
	once, _ := read.LoadOrStore(name, sync.OnceValues(func() (*rulefile.Rules, error) {
		folder, _ := fs.Sub(files, name) // the name is valid
		return rulefile.Read(folder, Rules)
	}))
	return once.(func() (*rulefile.Rules, error))()
}
