package rulefile

import (
	"bytes"
	"maps"
	"slices"

	"github.com/vmihailenco/msgpack/v5"
)

// spaCy's numbers for the two attributes of a special case's token.
const orthAttr, normAttr = 65, 67

// MarshalSpaCy returns what spaCy's Tokenizer.to_bytes gives for these rules, without a vocab. [ReadSpaCy] reads it back.
func (r *Rules) MarshalSpaCy() []byte {
	var file bytes.Buffer
	e := msgpack.NewEncoder(&file)
	write := func(values ...any) { _ = e.EncodeMulti(values...) } // writing to a buffer cannot fail
	pattern := func(source string) any {
		if source == "" {
			return nil
		}
		return source
	}
	_ = e.EncodeMapLen(7)
	write("prefix_search", pattern(r.Prefix), "suffix_search", pattern(r.Suffix), "infix_finditer", pattern(r.Infix))
	write("token_match", pattern(r.Token), "url_match", pattern(r.URL), "exceptions")
	_ = e.EncodeMapLen(len(r.SpecialCases))
	for _, text := range slices.Sorted(maps.Keys(r.SpecialCases)) {
		write(text)
		_ = e.EncodeArrayLen(len(r.SpecialCases[text]))
		for _, token := range r.SpecialCases[text] {
			attrs := []any{orthAttr, token.Text}
			if token.Norm != "" {
				attrs = append(attrs, normAttr, token.Norm)
			}
			_ = e.EncodeMapLen(len(attrs) / 2)
			write(attrs...)
		}
	}
	write("faster_heuristics", !r.RejoinAll)
	return file.Bytes()
}
