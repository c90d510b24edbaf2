package csv

import "errors"

var errBackslash = errors.New(`a quote in a cell seems to be escaped as \", as Spark writes it; pass --quote-escape backslash, or --quote-escape double if the backslash is text`)

// maxLookAhead is how far beyond a row its other reading is followed.
const maxLookAhead = 64 << 10

// seemsEscapedByBackslashes reads the last row again as Spark would have written it. Such a row often
// has a reading with doubled quotes too, which gives other cells. So it is refused if Spark's reading
// makes a whole row of the right width, or if only that reading is free of faults.
func (r *rowReader) seemsEscapedByBackslashes(first []byte, fault error) bool {
	if !r.doubtsQuotes || !r.escapedQuote && fault == nil {
		return false
	}
	other := tracker{syntax: r.syntax}
	other.backslash = true
	other.follow(first)
	other.follow([]byte("\n"))
	if r.runsOn {
		r.middle.Each(other.follow)
		other.follow(r.last.text)
		other.follow([]byte("\n"))
	}
	if !other.ended && !other.broken && r.again == nil {
		wanted := min(maxLookAhead, r.source.Size())
		ahead, _ := r.source.Peek(wanted) // an error comes again when the rows are read
		other.follow(ahead)
		other.ended = other.ended || len(ahead) < wanted && !other.isOpen()
	}
	isWholeRow := other.ended && other.separators+1 == r.columns
	return other.escapedQuote && !other.broken && (isWholeRow || fault != nil || r.literal)
}
