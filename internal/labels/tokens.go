package labels

import (
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/document"
)

// A listedToken is an element of a record's "tokens", which a span's token_start and token_end count.
// Prodigy gives each its offsets. Other tools give only its text.
type listedToken struct {
	text       string
	start, end int
	placed     bool
}

func readToken(value json.RawMessage) listedToken {
	fields := readObject(value)
	if fields == nil {
		return listedToken{text: readString(value)}
	}
	start, hasStart := readOffset(fields["start"])
	end, hasEnd := readOffset(fields["end"])
	return listedToken{readString(fields["text"]), start, end, hasStart && hasEnd}
}

// tokenClaims returns what a record's tokens say of a span's first token. The error goes on from the span's description.
func (s span) tokenClaims(tokens func() []json.RawMessage) ([]claim, error) {
	from, hasFrom := readOffset(s.fields["token_start"])
	to, hasTo := readOffset(s.fields["token_end"])
	if !hasFrom || !hasTo || len(tokens()) == 0 {
		return nil, nil
	}
	list := tokens()
	if from < 0 || to < from || from >= len(list) || to > len(list) {
		return nil, fmt.Errorf("has token_start %d and token_end %d, and the record has %d tokens; correct them, or remove them", from, to, len(list))
	}
	first := readToken(list[from])
	if !first.placed {
		first.start, first.end = s.Start, s.Start+utf8.RuneCountInString(first.text)
	}
	// Prodigy's token_end is inclusive, and spaCy's is exclusive.
	endsIn := func(i int) bool {
		if i < from || i == len(list) {
			return false
		}
		last := readToken(list[i])
		return last.start < s.End && s.End <= last.end+1 // a span may take the space after its token
	}
	startsInFirst := first.start-1 <= s.Start && s.Start < first.end
	if first.placed && (!startsInFirst || !endsIn(to) && !endsIn(to-1)) {
		last := readToken(list[min(to, len(list)-1)])
		return nil, fmt.Errorf("%w: its token_start and token_end give %.60q to %.60q, at [%d, %d]; correct the offsets, or remove those two fields", errOtherText, first.text, last.text, first.start, last.end)
	}
	return []claim{{document.Entity{Start: first.start, End: first.end}, first.text, "the token at its token_start", rewritten}}, nil
}
