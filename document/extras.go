package document

import "github.com/corpuspack/corpuspack/vocab"

// Extras are what spaCy keeps of a document besides its tokens. Values that can be
// anything in Python stay in msgpack, as spaCy wrote them.
type Extras struct {
	Cats       string // a msgpack map from labels to scores, or empty for none
	SpanGroups []SpanGroup
	// UnknownSpaces means that the document was made of words alone, so each is followed by a space.
	UnknownSpaces bool

	// OwnUserData makes a DocBin store UserData, even if it is empty, in place of the id and the metadata.
	OwnUserData bool
	UserData    string // a msgpack map, or empty for none
}

// IsZero reports whether there are no extras.
func (x *Extras) IsZero() bool {
	return x.Cats == "" && len(x.SpanGroups) == 0 && !x.UnknownSpaces && !x.OwnUserData
}

// Size returns about the bytes of memory that the extras hold.
func (x *Extras) Size() int {
	const bytesPerSpan = 100
	size := len(x.Cats) + len(x.UserData)
	for _, group := range x.SpanGroups {
		size += len(group.Attrs) + bytesPerSpan*(1+len(group.Spans))
	}
	return size
}

// nameBytes returns the length of the names and labels in the span groups, which [Extras.Size] leaves out.
func (x *Extras) nameBytes() (size int) {
	for _, group := range x.SpanGroups {
		size += len(group.Name)
		for _, key := range group.Keys {
			size += len(key)
		}
		for _, span := range group.Spans {
			size += len(span.Label.Text) + len(span.KBID.Text) + len(span.ID.Text)
		}
	}
	return size
}

// A SpanGroup is a value of spaCy's doc.spans.
type SpanGroup struct {
	Keys  []string // under which doc.spans has it
	Name  string
	Attrs string // a msgpack map, or empty for none
	Spans []Span
}

// A Span is some tokens of a document. Its ends are exclusive.
type Span struct {
	Start, End         int32 // in tokens
	StartChar, EndChar int32 // in code points
	// Each of these has an id and no text if its file did not list the string.
	Label, KBID, ID vocab.Lexeme
}

// Extras returns the document's extras, which must not be changed.
func (d Doc) Extras() Extras {
	if t := d.batch.tokens; t != nil && t.Extras != nil {
		return t.Extras[d.index]
	}
	return Extras{}
}
