package document

// A Detail says how much of a stored document a reader needs. Less can be read faster, and a format may give more than is asked for.
type Detail int

const (
	// Everything is the document as it was stored.
	Everything Detail = iota
	// TextOnly is its id, metadata and text.
	TextOnly
	// WordsOnly is its id, metadata, words and spaces. Its text may be empty, so it is not to be stored again.
	WordsOnly
)
