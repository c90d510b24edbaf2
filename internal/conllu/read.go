package conllu

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

// A LineError is a fault in a line of a document.
type LineError struct {
	Line int64 // from 0
	Err  error
}

func (e *LineError) Error() string { return e.Err.Error() }

// Options say how to read a document.
type Options struct {
	ID     string // if it has none of its own
	NoMeta bool
	// Entities says that the file has entity tags, so that a word without one is outside any entity, and not unknown.
	Entities bool
}

// A draft is a sentence whose lines are being read.
type draft struct {
	sentence
	rows    []row
	numbers []int64 // of the rows' lines
	// The last word that a multiword token covers, and that token's line.
	covered   int
	coveredAt int64
	unparsed  bool // no word has a head or a relation
}

// Read adds the document in some lines to a batch. After an error, the caller must abandon the builder's open document.
func Read(b *document.Builder, lines string, o Options) *LineError {
	var m metadata
	d, number := &draft{}, int64(-1)
	for line := range strings.SplitSeq(lines+"\n", "\n") {
		number++
		if line != "" {
			if err := d.addLine(line, number); err != nil {
				return &LineError{number, err}
			}
		} else if len(d.Comments)+len(d.Lines)+len(d.rows) > 0 {
			if err := d.finish(b, o.Entities); err != nil {
				return err
			}
			m.Sentences = append(m.Sentences, d.notes)
			d = &draft{}
		}
	}
	id, meta := cmp.Or(m.id(), o.ID), ""
	for _, n := range m.Sentences {
		if i := slices.Index(n.Comments, idMark+" = "+id); i >= 0 {
			n.Comments[i] = idMark
		}
	}
	if !o.NoMeta {
		meta = m.encode()
	}
	b.End(id, meta, document.Extras{})
	return nil
}

// id returns the value of "# newdoc id", or else the first "# sent_id".
func (m metadata) id() (id string) {
	for _, sentence := range m.Sentences {
		for _, comment := range sentence.Comments {
			if value, _ := commentValue(comment, ""); isNewDoc(comment) {
				return value
			} else if _, found := commentValue(comment, "sent_id"); found {
				id = cmp.Or(id, value)
			}
		}
	}
	return id
}

func (d *draft) addLine(line string, number int64) error {
	if line[0] == '#' {
		if len(d.rows)+len(d.Lines) > 0 {
			return errors.New("a comment follows a word; put a blank line between sentences, and comments before their words")
		}
		d.Comments = append(d.Comments, line)
		return nil
	}
	r, count := split(line)
	if count > fieldCount {
		r, count = split(strings.TrimRight(line, " \t")) // as a spreadsheet pads its rows
	}
	r[miscField] = strings.TrimRight(r[miscField], " ")
	id, ok := parseID(r[idField])
	switch next := len(d.rows) + 1; {
	case count != fieldCount:
		return fmt.Errorf("CoNLL-U has 10 fields with tabs between them, and this line has %d; repair it, and see that spaces have not replaced tabs", count)
	case !ok || !id.mayFollow(len(d.rows), d.covered):
		return fmt.Errorf("the ID is %.20q where word %d is due; number each sentence's words from 1, and put a blank line between sentences", r[idField], next)
	case id.kind == 0:
		d.rows = append(d.rows, r)
		d.numbers = append(d.numbers, number)
		return nil
	case id.kind == '-':
		d.covered, d.coveredAt = id.last, number
	}
	d.Lines = append(d.Lines, strings.Join(r[:], "\t"))
	return nil
}

// mayFollow reports whether an ID is in order after so many words. covered is the last word of the last multiword token.
func (id lineID) mayFollow(words, covered int) bool {
	switch id.kind {
	case '.':
		return id.first == words
	case '-':
		return id.first == words+1 && id.first > covered && id.last >= id.first
	default:
		return id.first == words+1
	}
}

func (d *draft) finish(b *document.Builder, entities bool) *LineError {
	d.Words = len(d.rows)
	if d.covered > d.Words {
		return &LineError{d.coveredAt, fmt.Errorf("the multiword token reaches to word %d, and the sentence has %d; correct its ID", d.covered, d.Words)}
	}
	d.words = make([]word, d.Words)
	d.findMultiwords()
	d.NoXPOS = d.Words > 0 && !slices.ContainsFunc(d.rows, func(r row) bool { return r[xposField] != unset })
	d.Enhanced = slices.ContainsFunc(d.rows, func(r row) bool { return r[depsField] != unset })
	d.unparsed = !slices.ContainsFunc(d.rows, func(r row) bool { return r[headField] != unset || r[deprelField] != unset })
	d.Deps, d.Misc = map[int]string{}, map[int]string{}
	for i := range d.rows {
		r := &d.rows[i]
		d.words[i] = d.read(i, r[formField], r[lemmaField], r[miscField])
		if !entities {
			d.words[i].iob = 0
		}
		if err := d.addToken(b, i); err != nil {
			return &LineError{d.numbers[i], err}
		}
		d.noteUnset(i+1, r, d.unparsed)
		d.noteDeps(i+1, r)
		if r[miscField] != d.misc(i, unset) {
			d.Misc[i+1] = r[miscField]
		}
	}
	if i := slices.Index(d.Comments, d.textComment()); i >= 0 {
		d.Comments[i] = textMark
	}
	return nil
}

func (d *draft) addToken(b *document.Builder, i int) error {
	r, w := &d.rows[i], d.words[i]
	head, ok := i+1, true
	if r[headField] != "0" && r[headField] != unset {
		head, ok = parseCount(r[headField])
	}
	morph, err := canonicalFeatures(r[featsField])
	pos, tag, dep, start := r[uposField], r[xposField], r[deprelField], -1
	switch {
	case w.form == "":
		return errors.New("the word's FORM is empty; give it its text")
	case !ok || head < 1 || head > d.Words:
		return fmt.Errorf("the HEAD is %.20q, which is outside the sentence's %d words; give the ID of one, 0 for the root, or _", r[headField], d.Words)
	case pos != unset && pos != "" && !isUniversalTag(pos):
		return fmt.Errorf("the UPOS %.20q is not a universal tag, and spaCy takes no others; move it to XPOS, and put _ here", pos)
	case err != nil:
		return err
	}
	if tag == unset {
		tag = pos
	}
	if pos == unset {
		pos = ""
	}
	if dep == "root" {
		dep = "ROOT"
	}
	if i == 0 {
		start = 1
	}
	b.Add(document.Token{Text: w.form, Space: w.space})
	// spacy convert keeps "_" as a label, which without a tree makes each word a sentence.
	set := func(attr document.Attr, value string) {
		if value != unset || !d.unparsed || attr == document.Morph && pos != "" {
			b.Set(attr, value)
		}
	}
	set(document.Lemma, w.lemma)
	set(document.POS, pos)
	set(document.Tag, tag)
	set(document.Morph, morph)
	set(document.Dep, dep)
	b.Set(document.EntType, w.entity)
	b.SetNumber(document.EntIOB, w.iob)
	b.SetNumber(document.Head, head-1-i)
	b.SetNumber(document.SentStart, start)
	return nil
}

func isUniversalTag(tag string) bool {
	id := vocab.ID(tag)
	return vocab.ID("ADJ") <= id && id <= vocab.ID("SPACE")
}

// canonicalFeatures sorts FEATS as spaCy does. spaCy reads any other order as no features at all.
func canonicalFeatures(feats string) (string, error) {
	if feats == unset || feats == "" {
		return unset, nil
	}
	features := map[string]string{}
	for feature := range strings.SplitSeq(feats, "|") {
		name, values, _ := strings.Cut(feature, "=")
		if strings.Count(feature, "=") != 1 {
			return "", fmt.Errorf("FEATS has %.40q, which is not like Case=Nom; repair it, or put _ there", feature)
		}
		if strings.EqualFold(name, "POS") {
			name = "POS"
			if isUniversalTag(strings.ToUpper(values)) {
				values = strings.ToUpper(values)
			}
		}
		features[name] = name + "=" + strings.Join(slices.Sorted(strings.SplitSeq(values, ",")), ",")
	}
	return strings.Join(slices.Sorted(maps.Values(features)), "|"), nil
}
