// Package conllu reads and writes CoNLL-U, with the annotations that spacy convert gives.
//
// What spaCy has no place for goes into a document's metadata, under "conllu", and
// is written back from there: comments, multiword tokens, empty nodes, DEPS and MISC.
package conllu

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// The fields of a line.
const (
	idField = iota
	formField
	lemmaField
	uposField
	xposField
	featsField
	headField
	deprelField
	depsField
	miscField
	fieldCount
)

type row [fieldCount]string

const (
	unset = "_"
	// Without a value, these stand for comments that give the tokens' text and the document's id.
	textMark, idMark = "# text", "# sent_id"
)

// The notes are what a sentence has besides its annotations. Words count from 1.
type notes struct {
	Words    int      `json:"words"`
	Comments []string `json:"comments,omitempty"`
	Lines    []string `json:"lines,omitempty"` // of multiword tokens and empty nodes
	// NoXPOS means that the tags are copies of UPOS.
	NoXPOS bool `json:"no_xpos,omitempty"`
	// These list the words whose XPOS or HEAD is "_", where the annotations would give a value.
	WithoutXPOS []int `json:"without_xpos,omitempty"`
	WithoutHead []int `json:"without_head,omitempty"`
	// Enhanced means that DEPS repeats HEAD and DEPREL, except where it is given. There, a leading colon stands for those two.
	Enhanced bool           `json:"enhanced,omitempty"`
	Deps     map[int]string `json:"deps,omitempty"`
	Misc     map[int]string `json:"misc,omitempty"` // where the annotations would give another
}

type metadata struct {
	Sentences []notes `json:"conllu"`
}

func (m metadata) encode() string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(m) // it is only numbers and text
	return strings.TrimSuffix(encoded.String(), "\n")
}

// noteUnset lists a word under the fields that spaCy fills in: the tag with the UPOS, and the head with the word itself.
func (n *notes) noteUnset(word int, r *row, unparsed bool) {
	if r[xposField] == unset && r[uposField] != unset && !n.NoXPOS {
		n.WithoutXPOS = append(n.WithoutXPOS, word)
	}
	if r[headField] == unset && !unparsed {
		n.WithoutHead = append(n.WithoutHead, word)
	}
}

func isListed(words []int, word int) bool {
	_, found := slices.BinarySearch(words, word)
	return found
}

func (n *notes) usualDeps(r *row) string {
	if n.Enhanced {
		return r[headField] + ":" + r[deprelField]
	}
	return unset
}

func (n *notes) noteDeps(word int, r *row) {
	switch rest, extends := strings.CutPrefix(r[depsField], n.usualDeps(r)); {
	case extends && strings.HasPrefix(rest, ":"):
		n.Deps[word] = rest
	case !extends || rest != "":
		n.Deps[word] = r[depsField]
	}
}

func (n *notes) deps(word int, r *row) string {
	if given := n.Deps[word]; given != "" && given[0] != ':' {
		return given
	}
	return n.usualDeps(r) + n.Deps[word]
}

// split returns the fields of a line, and how many it has.
func split(line string) (r row, count int) {
	for field := range strings.SplitSeq(line, "\t") {
		if count < fieldCount {
			r[count] = field
		}
		count++
	}
	return r, count
}

// A lineID is "3" for a word, "3-4" for a multiword token, or "3.1" for an empty node.
type lineID struct {
	kind        byte // 0, '-' or '.'
	first, last int
}

func parseID(text string) (id lineID, ok bool) {
	first, last := text, text
	if at := strings.IndexAny(text, "-."); at >= 0 {
		id.kind, first, last = text[at], text[:at], text[at+1:]
	}
	var lastOK bool
	id.first, ok = parseCount(first)
	id.last, lastOK = parseCount(last)
	return id, ok && lastOK
}

func parseCount(text string) (int, bool) {
	n, err := strconv.ParseUint(text, 10, 31)
	return int(n), err == nil
}

// commentValue returns what a comment such as "# sent_id = 7" gives a key.
func commentValue(comment, key string) (value string, found bool) {
	name, value, _ := strings.Cut(strings.TrimPrefix(comment, "#"), "=")
	return strings.TrimSpace(value), strings.TrimSpace(name) == key
}

func isNewDoc(comment string) bool {
	_, bare := commentValue(comment, "newdoc")
	_, named := commentValue(comment, "newdoc id")
	return bare || named
}
