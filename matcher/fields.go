package matcher

import (
	"strconv"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

// A field is a token attribute that a pattern can test. Its values are strings: a number in decimal, and a flag as 1 or 0.
type field struct {
	name   string
	kind   fieldKind
	column document.Attr
	// ofWord gives the value of a lexical attribute. It is nil for LOWER, and if the value is the column's own.
	ofWord func(vocab.Word) string
}

type fieldKind int

const (
	textField fieldKind = iota
	numberField
	flagField
)

// spaceColumn is spaCy's SPACY, which a batch keeps apart from its attributes.
const spaceColumn document.Attr = 81

var (
	orthField  = &field{name: "ORTH", column: document.Orth}
	lowerField = &field{name: "LOWER", column: document.Orth} // it needs no lexicon
)

// newFields returns the fields by the names that patterns use.
func newFields() map[string]*field {
	fields := map[string]*field{}
	add := func(f *field) { fields[f.name] = f }
	add(orthField)
	add(lowerField)
	add(&field{"SHAPE", textField, document.Orth, vocab.Word.Shape})
	add(&field{"PREFIX", textField, document.Orth, vocab.Word.Prefix})
	add(&field{"SUFFIX", textField, document.Orth, vocab.Word.Suffix})
	add(&field{"LENGTH", numberField, document.Orth, func(w vocab.Word) string { return strconv.Itoa(w.Length()) }})
	for flag := vocab.IsAlpha; flag <= vocab.IsCurrency; flag++ {
		if name := vocab.Symbol(uint64(flag)); name != "IS_OOV_DEPRECATED" {
			add(&field{name, flagField, document.Orth, func(w vocab.Word) string { return flagValue(w.Is(flag)) }})
		}
	}
	for _, attr := range []document.Attr{
		document.Norm, document.Lemma, document.POS, document.Tag, document.Dep, document.Morph, document.EntType, document.EntID, document.EntKBID,
	} {
		add(&field{name: attr.String(), column: attr})
	}
	add(&field{name: "ENT_IOB", kind: numberField, column: document.EntIOB})
	add(&field{name: "IS_SENT_START", kind: flagField, column: document.SentStart})
	add(&field{name: "SPACY", kind: flagField, column: spaceColumn})
	fields["TEXT"], fields["SENT_START"] = orthField, fields["IS_SENT_START"]
	return fields
}

func flagValue(isTrue bool) string {
	if isTrue {
		return "1"
	}
	return "0"
}

// needsWordLists reports whether the field means nothing without a language.
func (f *field) needsWordLists() bool { return f.name == "IS_STOP" || f.name == "LIKE_NUM" }

// isWord reports whether the field's values are about as many as the words.
func (f *field) isWord() bool {
	return f == orthField || f == lowerField || f.column == document.Norm || f.column == document.Lemma
}
