package document

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/vocab"
)

// An Attr is a token attribute, numbered as in spaCy.
type Attr uint16

// The attributes that a token can have besides its space flag.
const (
	Orth      Attr = 65 // its text, which every token has
	Norm      Attr = 67
	Lemma     Attr = 73
	POS       Attr = 74
	Tag       Attr = 75
	Dep       Attr = 76
	EntIOB    Attr = 77 // a number: IOBInside, IOBOutside or IOBBegin
	EntType   Attr = 78
	Head      Attr = 79 // a number: the head's index less the token's own
	SentStart Attr = 80 // a number: 1 or -1
	EntKBID   Attr = 452
	Morph     Attr = 453
	EntID     Attr = 454
)

// The values of [EntIOB].
const (
	IOBInside = 1 + iota
	IOBOutside
	IOBBegin
)

// optionalAttrs are in the order of an AttrSet's bits, which packs store.
var optionalAttrs = []Attr{Norm, Lemma, POS, Tag, Dep, EntIOB, EntType, Head, SentStart, EntKBID, Morph, EntID}

// String returns spaCy's name for the attribute.
func (a Attr) String() string {
	if name := vocab.Symbol(uint64(a)); name != "" {
		return name
	}
	return fmt.Sprint("attribute ", uint16(a))
}

// IsNumber reports whether a value is an int32, and not the index of a lexeme.
func (a Attr) IsNumber() bool { return a == EntIOB || a == Head || a == SentStart }

// An AttrSet is some of the attributes from [Norm] on. [Orth] goes without saying, so the zero value is that alone.
type AttrSet uint16

// Two sets: what a tokenizer gives, and what spaCy's DocBins have by default.
const (
	TokenizerAttrs AttrSet = 1
	AllAttrs       AttrSet = 1<<12 - 1
)

// Set returns the set of just this attribute, which is empty unless it is one of those from [Norm] on.
func (a Attr) Set() AttrSet {
	if i := slices.Index(optionalAttrs, a); i >= 0 {
		return 1 << i
	}
	return 0
}

// Has reports whether an attribute is in the set.
func (s AttrSet) Has(a Attr) bool { return s&a.Set() != 0 }

// All yields the attributes in ascending order.
func (s AttrSet) All() iter.Seq[Attr] {
	return func(yield func(Attr) bool) {
		for i, attr := range optionalAttrs {
			if s>>i&1 == 1 && !yield(attr) {
				return
			}
		}
	}
}

// Columns returns [Orth] and then the attributes, as a DocBin lists them.
func (s AttrSet) Columns() []Attr { return slices.AppendSeq([]Attr{Orth}, s.All()) }

// JoinAttrs gives a list as "ORTH,LEMMA".
func JoinAttrs(attrs []Attr) string {
	names := make([]string, len(attrs))
	for i, attr := range attrs {
		names[i] = attr.String()
	}
	return strings.Join(names, ",")
}

// String gives the set as [ParseAttrs] takes it.
func (s AttrSet) String() string { return JoinAttrs(s.Columns()) }

// ParseAttrs reads spaCy's names, in any order and letter case, with commas or spaces
// between them. ORTH and SPACY, which are always kept, may be among them.
func ParseAttrs(list string) (set AttrSet, err error) {
	names := strings.Fields(strings.ReplaceAll(strings.ToUpper(list), ",", " "))
	if len(names) == 0 {
		return 0, fmt.Errorf("no attribute is named; choose from %v", AllAttrs)
	}
	for _, name := range names {
		i := slices.IndexFunc(optionalAttrs, func(a Attr) bool { return a.String() == name })
		if i >= 0 {
			set |= 1 << i
		} else if name != "ORTH" && name != "SPACY" {
			return 0, fmt.Errorf("%.40q is not an attribute that spaCy loads from a file; choose from %v", name, AllAttrs)
		}
	}
	return set, nil
}
