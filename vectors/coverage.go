package vectors

// Coverage says how much of a corpus has rows in a table.
type Coverage struct {
	Tokens      int64 `json:"tokens"`
	KnownTokens int64 `json:"known_tokens"`
	// KnownInLower counts the unknown tokens whose lower case has a row.
	KnownInLower int64 `json:"known_in_lower_case"`
	// UnknownSpace counts the unknown tokens that are white space, which Unknown leaves out.
	UnknownSpace int64       `json:"unknown_white_space"`
	Types        int64       `json:"types"` // distinct words
	KnownTypes   int64       `json:"known_types"`
	Unknown      []WordCount `json:"commonest_unknown"`
	// Estimated is set beyond a million types. The two counts of them are then
	// good to about 0.2% of all types, and those in Unknown may be low.
	Estimated bool `json:"estimated"`
}

// A WordCount is how often a word occurs.
type WordCount struct {
	Word  string `json:"word"`
	Count int64  `json:"count"`
}
