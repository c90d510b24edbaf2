package conllu

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/corpuspack/corpuspack/document"
)

// A Writer lays out the documents of one file, in order. The zero value is ready.
type Writer struct {
	// Once a file has marked a document, a sentence without a mark would join the one before it.
	marked bool
}

// Append appends a tokenized document, without the blank line that follows it.
func (w *Writer) Append(dst []byte, doc document.Doc) (_ []byte, err error) {
	sentences := notesOf(doc)
	if sentences == nil {
		sentences = divide(doc)
	}
	hasMark := slices.ContainsFunc(sentences, func(n notes) bool { return slices.ContainsFunc(n.Comments, isNewDoc) })
	if !hasMark && w.marked {
		dst = append(append(dst, newDocComment(doc)...), '\n')
	}
	w.marked = w.marked || hasMark
	first := 0
	for i, n := range sentences {
		if i > 0 {
			dst = append(dst, '\n')
		}
		if dst, err = newSentence(doc, first, n).append(dst, doc, first); err != nil {
			return nil, err
		}
		first += n.Words
	}
	return dst, nil
}

func newDocComment(doc document.Doc) string { return "# newdoc id = " + lineBreaks.Replace(doc.ID()) }

// notesOf returns nil unless the metadata has notes, and they still fit the tokens.
func notesOf(doc document.Doc) []notes {
	var m metadata
	if !strings.Contains(doc.Meta(), `"conllu"`) || json.Unmarshal([]byte(doc.Meta()), &m) != nil {
		return nil
	}
	first, joined := 0, joinedByArcs(doc)
	for _, n := range m.Sentences {
		if n.Words < 0 || n.Words > doc.Len()-first || first < doc.Len() && joined[first] || !n.areWellFormed() {
			return nil
		}
		first += n.Words
	}
	if first < doc.Len() || len(m.Sentences) == 0 {
		return nil
	}
	return m.Sentences
}

// areWellFormed reports whether the notes would give valid lines. Metadata from another source may not.
func (n *notes) areWellFormed() bool {
	ok, covered := n.Words > 0 || len(n.Comments)+len(n.Lines) > 0, 0
	for _, comment := range n.Comments {
		ok = ok && strings.HasPrefix(comment, "#") && !strings.Contains(comment, "\n")
	}
	for _, line := range n.Lines {
		r, count := split(line)
		id, isID := parseID(r[idField])
		ok = ok && isID && id.kind != 0 && id.first <= n.Words && count == fieldCount && !strings.Contains(line, "\n")
		if id.kind == '-' {
			ok = ok && covered < id.first && id.first <= id.last && id.last <= n.Words
			covered = id.last
		}
	}
	for _, fields := range []map[int]string{n.Deps, n.Misc} {
		for _, field := range fields {
			ok = ok && !strings.ContainsAny(field, "\t\n")
		}
	}
	return ok
}

// joinedByArcs reports for each token whether a dependency passes between it and the one before.
func joinedByArcs(doc document.Doc) []bool {
	changes := make([]int, doc.Len()+1)
	for i := range doc.Len() {
		head := min(max(i+doc.Number(document.Head, i), 0), doc.Len()-1)
		changes[min(i, head)+1]++
		changes[max(i, head)+1]--
	}
	joined, open := make([]bool, doc.Len()), 0
	for i := range joined {
		open += changes[i]
		joined[i] = open > 0
	}
	return joined
}

// divide finds the sentences as spaCy would: by the trees if there are any, and else by SENT_START.
func divide(doc document.Doc) []notes {
	parsed := false
	for i := 0; i < doc.Len() && !parsed; i++ {
		parsed = cmp.Or(doc.Value(document.Dep, i), unset) != unset
	}
	batch, _ := doc.Batch()
	parsed = parsed && batch.Tokens().Attrs().Has(document.Head)
	sentences := []notes{{Comments: []string{newDocComment(doc)}}}
	for i, joined := range joinedByArcs(doc) {
		if i > 0 && !joined && (parsed || doc.Number(document.SentStart, i) == 1) {
			sentences = append(sentences, notes{})
		}
		n := &sentences[len(sentences)-1]
		n.Words++
		if n.Words == 1 {
			n.Comments = append(n.Comments, fmt.Sprintf("%s = %s-%d", idMark, lineBreaks.Replace(doc.ID()), len(sentences)), textMark)
		}
	}
	return sentences
}

func newSentence(doc document.Doc, first int, n notes) *sentence {
	batch, index := doc.Batch()
	start, _ := batch.Tokens().Bounds(index)
	s := &sentence{notes: n, words: make([]word, n.Words)}
	for i := range s.words {
		at := first + i
		s.words[i] = word{
			form: doc.Value(document.Orth, at), lemma: cmp.Or(doc.Value(document.Lemma, at), unset), space: batch.Tokens().Spaces[start+at],
			iob: doc.Number(document.EntIOB, at), entity: doc.Value(document.EntType, at),
		}
	}
	s.findMultiwords()
	return s
}

func (s *sentence) append(dst []byte, doc document.Doc, first int) ([]byte, error) {
	for _, comment := range s.Comments {
		switch comment {
		case textMark:
			comment = s.textComment()
		case idMark:
			comment += " = " + lineBreaks.Replace(doc.ID())
		}
		dst = append(append(dst, comment...), '\n')
	}
	lines := s.Lines
	for i := range s.Words + 1 {
		for ; len(lines) > 0 && (i == s.Words || wordsBefore(lines[0]) <= i); lines = lines[1:] {
			dst = append(append(dst, lines[0]...), '\n')
		}
		if i == s.Words {
			break
		}
		r, err := s.row(doc, first, i)
		if err != nil {
			return nil, fmt.Errorf("token %d: %w", first+i+1, err)
		}
		dst = append(append(dst, strings.Join(r[:], "\t")...), '\n')
	}
	return dst, nil
}

func wordsBefore(line string) int {
	text, _, _ := strings.Cut(line, "\t")
	id, _ := parseID(text)
	if id.kind == '-' {
		return id.first - 1
	}
	return id.first
}

func (s *sentence) row(doc document.Doc, first, i int) (r row, err error) {
	label := func(attr document.Attr) string { return cmp.Or(doc.Value(attr, first+i), unset) }
	r[uposField] = label(document.POS)
	r[xposField] = label(document.Tag)
	r[featsField] = inUniversalOrder(label(document.Morph))
	r[deprelField] = label(document.Dep)
	for _, value := range r {
		if strings.ContainsAny(value, "\t\n\r") {
			return r, fmt.Errorf("CoNLL-U cannot hold the tab or line break in its label %.40q; rename the label", value)
		}
	}
	w := s.words[i]
	r[idField] = strconv.Itoa(i + 1)
	r[formField] = inField(w.form)
	r[lemmaField] = inField(w.lemma)
	if (s.NoXPOS || isListed(s.WithoutXPOS, i+1)) && r[xposField] == r[uposField] {
		r[xposField] = unset
	}
	switch offset := doc.Number(document.Head, first+i); {
	case offset != 0:
		r[headField] = strconv.Itoa(i + 1 + offset)
	case doc.Value(document.Dep, first+i) == "" || isListed(s.WithoutHead, i+1):
		r[headField] = unset
	default:
		r[headField] = "0"
	}
	if r[deprelField] == "ROOT" {
		r[deprelField] = "root"
	}
	r[depsField] = s.deps(i+1, &r)

	// The field that was read stands, unless the annotations have changed since.
	r[miscField] = s.Misc[i+1]
	if w.iob == 0 {
		w.iob = document.IOBOutside
	}
	if r[miscField] == "" || s.read(i, r[formField], r[lemmaField], r[miscField]) != w {
		r[miscField] = s.misc(i, cmp.Or(r[miscField], unset))
	}
	return r, nil
}

// inUniversalOrder sorts features without regard to case, as treebanks do and spaCy does not.
func inUniversalOrder(morph string) string {
	key := func(feature string) string {
		name, _, _ := strings.Cut(feature, "=")
		return strings.ToLower(name)
	}
	return strings.Join(slices.SortedStableFunc(strings.SplitSeq(morph, "|"), func(a, b string) int { return strings.Compare(key(a), key(b)) }), "|")
}

func inField(text string) string {
	if fitsField(text) {
		return text
	}
	return unset
}
