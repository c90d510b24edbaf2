package row

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/escape"
)

var allowDuplicates = jsontext.AllowDuplicateNames(true)

// An Encoder writes rows as JSON. It serves one goroutine at a time. Make one with [NewEncoder].
type Encoder struct {
	columns Columns
	taken   []string // the names that a field of the metadata cannot have in a line
	fields  fieldReader
	spaced  []byte
}

// NewEncoder returns an encoder for rows that have these columns.
func NewEncoder(c Columns) *Encoder {
	e := &Encoder{columns: c, taken: []string{"id", "text"}}
	if c != (Columns{}) {
		e.taken = slices.Concat(e.taken, c.Names(), []string{"meta"})
	}
	return e
}

// Append appends a row as one object: its id and text, the fields of its metadata, and then the other columns.
func (e *Encoder) Append(dst []byte, r *Row) ([]byte, error) {
	dst = Quote(append(dst, `{"id": `...), r.ID)
	dst = Quote(append(dst, `, "text": `...), r.Text)
	dst, err := e.AppendMeta(dst, r.Meta)
	dst = e.appendLabels(dst, r.Labels)
	if e.columns.Tokens {
		dst = appendTokens(dst, r)
	}
	return append(dst, '}'), err
}

// AppendMeta appends the fields of some metadata, each after a comma. Those whose names
// are taken go under "meta", and then so does a field of that name.
func (e *Encoder) AppendMeta(dst []byte, meta string) (_ []byte, err error) {
	if meta == "" {
		return dst, nil
	}
	if e.spaced, err = jsontext.AppendFormat(e.spaced[:0], meta, allowDuplicates, jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true)); err != nil {
		return dst, err
	}
	fields, err := e.fields.read(escape.JSON(e.spaced, 0))
	isTaken := func(f field) bool { return slices.Contains(e.taken, f.name) }
	anyTaken := slices.ContainsFunc(fields, isTaken)
	var nested []field
	for _, f := range fields {
		if isTaken(f) || anyTaken && f.name == "meta" {
			nested = append(nested, f)
		} else {
			dst = appendField(append(dst, ", "...), f)
		}
	}
	if anyTaken {
		dst = appendAll(append(dst, `, "meta": `...), "{}", nested, appendField)
	}
	return dst, err
}

// appendLabels writes null for a kind of label that the document lacks.
func (e *Encoder) appendLabels(dst []byte, s document.Standoff) []byte {
	has := s.Kinds()
	if e.columns.Cats {
		if dst = appendKey(dst, "cats", has.Cats); has.Cats {
			dst = appendAll(dst, "{}", s.Cats, appendCat)
		}
	}
	if e.columns.Entities {
		if dst = appendKey(dst, "ents", has.Entities); has.Entities {
			dst = appendAll(dst, "[]", s.Entities, appendSpan)
		}
	}
	if e.columns.Spans {
		if dst = appendKey(dst, "spans", has.Spans); has.Spans {
			dst = appendAll(dst, "[]", s.Groups, appendGroup)
		}
	}
	return dst
}

func appendTokens(dst []byte, r *Row) []byte {
	dst = appendAll(appendKey(dst, "tokens", true), "[]", r.Tokens, Quote)
	if dst = appendKey(dst, "spaces", !r.UnknownSpaces); !r.UnknownSpaces {
		dst = appendAll(dst, "[]", r.Spaces, strconv.AppendBool)
	}
	for _, v := range r.Values {
		if dst = appendKey(dst, AttrName(v.Attr), true); v.Attr.IsNumber() {
			dst = appendAll(dst, "[]", v.Numbers, func(dst []byte, n int32) []byte { return strconv.AppendInt(dst, int64(n), 10) })
		} else {
			dst = appendAll(dst, "[]", v.Strings, Quote)
		}
	}
	return dst
}

// appendKey starts a field that is not a line's first. If no value is to follow, it appends null.
func appendKey(dst []byte, name string, hasValue bool) []byte {
	dst = append(Quote(append(dst, ", "...), name), ": "...)
	if !hasValue {
		dst = append(dst, "null"...)
	}
	return dst
}

// appendAll appends items with commas between them and brackets around them.
func appendAll[T any](dst []byte, brackets string, items []T, appendItem func([]byte, T) []byte) []byte {
	dst = append(dst, brackets[0])
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = appendItem(dst, item)
	}
	return append(dst, brackets[1])
}

func appendField(dst []byte, f field) []byte {
	return append(append(Quote(dst, f.name), ": "...), f.value...)
}

// appendCat writes a whole score as 1.0, so that a reader that guesses types takes all scores for floats.
func appendCat(dst []byte, cat document.Cat) []byte {
	dst = append(Quote(dst, cat.Label), ": "...)
	start := len(dst)
	if dst = jsontext.AppendFloat(dst, cat.Score, 64); !bytes.ContainsAny(dst[start:], ".e") {
		dst = append(dst, ".0"...)
	}
	return dst
}

// appendSpan writes empty ids too, so that all spans have the same fields.
func appendSpan(dst []byte, e document.Entity) []byte {
	dst = strconv.AppendInt(append(dst, `{"start": `...), int64(e.Start), 10)
	dst = strconv.AppendInt(append(dst, `, "end": `...), int64(e.End), 10)
	dst = Quote(append(dst, `, "label": `...), e.Label)
	dst = Quote(append(dst, `, "kb_id": `...), e.KBID)
	return append(Quote(append(dst, `, "id": `...), e.ID), '}')
}

func appendGroup(dst []byte, group document.StandoffGroup) []byte {
	dst = Quote(append(dst, `{"name": `...), group.Name)
	return append(appendAll(append(dst, `, "spans": `...), "[]", group.Spans, appendSpan), '}')
}

// Quote appends a JSON string that is safe to show on a terminal. It cannot fail, since every reader checks that its strings are UTF-8.
func Quote(dst []byte, s string) []byte {
	if isPlainWord(s) {
		return append(append(append(dst, '"'), s...), '"')
	}
	quoted, _ := jsontext.AppendQuote(dst, s)
	return escape.JSON(quoted, len(dst))
}

// isPlainWord reports whether a string is short and needs no escape, as most tokens are.
func isPlainWord(s string) bool {
	if len(s) > 32 {
		return false
	}
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}
