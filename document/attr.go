package document

import "fmt"

// An Attr is a token attribute, numbered as in spaCy.
type Attr uint16

// The attributes that a token can have besides its text and its space flag.
const (
	Norm      Attr = 67
	Lemma     Attr = 73
	POS       Attr = 74
	Tag       Attr = 75
	Dep       Attr = 76
	EntIOB    Attr = 77 // a number: 1 inside an entity, 2 outside, 3 at its start
	EntType   Attr = 78
	Head      Attr = 79 // a number: the head's index less the token's own
	SentStart Attr = 80 // a number: 1 or -1
	EntKBID   Attr = 452
	Morph     Attr = 453
	EntID     Attr = 454
)

var attrNames = map[Attr]string{
	Norm: "NORM", Lemma: "LEMMA", POS: "POS", Tag: "TAG", Dep: "DEP", EntIOB: "ENT_IOB", EntType: "ENT_TYPE",
	Head: "HEAD", SentStart: "SENT_START", EntKBID: "ENT_KB_ID", Morph: "MORPH", EntID: "ENT_ID",
}

// String returns spaCy's name for the attribute.
func (a Attr) String() string {
	if name, known := attrNames[a]; known {
		return name
	}
	return fmt.Sprint("attribute ", uint16(a))
}

// IsNumber reports whether a value is an int32, and not the index of a lexeme.
func (a Attr) IsNumber() bool { return a == EntIOB || a == Head || a == SentStart }

// Column returns an attribute's value for each token, or nil if the batch has none.
func (t *Tokens) Column(a Attr) []uint32 {
	if a == Norm {
		return t.Norms
	}
	return t.Annotations[a]
}
