package tokenizer

// MarshalSpaCy returns the rules as the file that a spaCy model calls tokenizer. Both [Load] and
// spaCy's Tokenizer.from_bytes read it. It has no place for a lexicon.
func (r *Rules) MarshalSpaCy() []byte { return r.source.MarshalSpaCy() }
