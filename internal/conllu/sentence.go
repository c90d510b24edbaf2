package conllu

import (
	"cmp"
	"strings"

	"github.com/corpuspack/corpuspack/document"
)

// A word is what a token and its MISC field have to agree on.
type word struct {
	form, lemma string
	space       bool
	iob         int
	entity      string
}

// A multiword is a token that stands for several words. It says whether a space follows the last of them.
type multiword struct {
	lineID
	form  string
	space bool
}

// A sentence is words with their notes.
type sentence struct {
	notes
	words      []word
	multiwords []*multiword // by word: the one that it is in, or nil
}

// findMultiwords fills s.multiwords. s.words must have its length, and s.Lines must have been checked.
func (s *sentence) findMultiwords() {
	s.multiwords = make([]*multiword, len(s.words))
	for _, line := range s.Lines {
		r, _ := split(line)
		if id, _ := parseID(r[idField]); id.kind == '-' {
			m := &multiword{id, r[formField], hasSpace(r[miscField])}
			for n := id.first; n <= id.last; n++ {
				s.multiwords[n-1] = m
			}
		}
	}
}

const noSpace = "SpaceAfter=No"

// hasSpace looks anywhere in the field, as spaCy does, and so also heeds CorrectSpaceAfter=No.
func hasSpace(misc string) bool { return !strings.Contains(misc, noSpace) }

var lineBreaks = strings.NewReplacer("\n", " ", "\r", " ")

func (s *sentence) textComment() string {
	var text strings.Builder
	for i, w := range s.words {
		if m := s.multiwords[i]; m != nil && i+1 < m.last {
			continue
		} else if m != nil {
			w.form = m.form
		}
		text.WriteString(w.form)
		if w.space {
			text.WriteByte(' ')
		}
	}
	return textMark + " = " + strings.TrimSpace(lineBreaks.Replace(text.String()))
}

// A form or lemma that a field cannot hold is "_" there, and is in MISC under one of these keys.
const formKey, lemmaKey = "EscapedForm=", "EscapedLemma="

// These are the escapes that Universal Dependencies has for SpacesAfter, and one that keeps a value from passing for a key.
var (
	escaper   = strings.NewReplacer(`\`, `\\`, " ", `\s`, "\t", `\t`, "\n", `\n`, "\r", `\r`, "|", `\p`, "=", `\e`)
	unescaper = strings.NewReplacer(`\\`, `\`, `\s`, " ", `\t`, "\t", `\n`, "\n", `\r`, "\r", `\p`, "|", `\e`, "=")
)

func fitsField(text string) bool {
	return !strings.ContainsAny(text, "\t\n\r") && strings.Trim(text, " ") == text
}

// entityTag parses an item of MISC such as "name=B-PER", "NE=U-LOC", "I-ORG" or "O".
func entityTag(item string) (mark byte, label string, found bool) {
	tag := strings.TrimPrefix(strings.TrimPrefix(item, "name="), "NE=")
	if len(tag) < 3 || tag[1] != '-' || !strings.Contains("BILU", tag[:1]) {
		return 'O', "", tag == "O"
	}
	// Without a key, only capitals make a label likely.
	return tag[0], unescaper.Replace(tag[2:]), tag != item || tag[2] == '_' || 'A' <= tag[2] && tag[2] <= 'Z'
}

// read returns word i as its row describes it. The words before it must be known.
func (s *sentence) read(i int, form, lemma, misc string) word {
	w := word{form: form, lemma: lemma, space: hasSpace(misc), iob: document.IOBOutside}
	tagged := false
	if m := s.multiwords[i]; m != nil {
		w.space = m.space && i+1 == m.last
	}
	for item := range strings.SplitSeq(misc, "|") {
		if value, found := strings.CutPrefix(item, formKey); found && form == unset {
			w.form = cmp.Or(unescaper.Replace(value), unset)
		} else if value, found := strings.CutPrefix(item, lemmaKey); found && lemma == unset {
			w.lemma = unescaper.Replace(value)
		} else if mark, label, found := entityTag(item); found && !tagged {
			tagged, w.entity = true, label
			if label == "" {
				continue
			}
			w.iob = document.IOBBegin
			if (mark == 'I' || mark == 'L') && i > 0 && s.words[i-1].entity == label {
				w.iob = document.IOBInside
			}
		}
	}
	return w
}

// misc returns the MISC field for word i. It keeps the items of other that are not about the word's form, lemma, space or entity.
func (s *sentence) misc(i int, other string) string {
	w := s.words[i]
	var items []string
	for item := range strings.SplitSeq(other, "|") {
		_, _, isTag := entityTag(item)
		isEscaped := strings.HasPrefix(item, formKey) || strings.HasPrefix(item, lemmaKey)
		if !isTag && !isEscaped && item != unset && hasSpace(item) {
			items = append(items, item)
		}
	}
	if !fitsField(w.form) {
		items = append(items, formKey+escaper.Replace(w.form))
	}
	if !fitsField(w.lemma) {
		items = append(items, lemmaKey+escaper.Replace(w.lemma))
	}
	if !w.space && s.multiwords[i] == nil {
		items = append(items, noSpace)
	}
	switch {
	case w.iob == document.IOBOutside:
		items = append(items, "name=O")
	case w.iob == document.IOBBegin && w.entity != "":
		items = append(items, "name=B-"+escaper.Replace(w.entity))
	case w.iob == document.IOBInside && w.entity != "":
		items = append(items, "name=I-"+escaper.Replace(w.entity))
	}
	return cmp.Or(strings.Join(items, "|"), unset)
}
