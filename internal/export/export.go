// Package export prints documents for other programs to read.
package export

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/conllu"
	"github.com/corpuspack/corpuspack/internal/escape"
)

// A Form appends one document, without the newline that follows it.
type Form func(dst []byte, doc document.Doc) ([]byte, error)

// NewForm returns a form for one output, by the name that --as takes. The details are for tokens and words.
func NewForm(name string, details *TokenDetails) Form {
	return map[string]Form{"text": appendText, "jsonl": appendJSONL, "tokens": details.append, "words": (&wordLines{details: details}).append, "conllu": new(conllu.Writer).Append}[name]
}

// A Writer prints documents in one form.
type Writer struct {
	form Form
	out  *bufio.Writer
	line []byte
}

// NewWriter returns a writer, which must be flushed.
func NewWriter(w io.Writer, form Form) *Writer {
	return &Writer{form: form, out: bufio.NewWriterSize(w, 64<<10)}
}

// Write prints a document.
func (w *Writer) Write(doc document.Doc) (err error) {
	if w.line, err = w.form(w.line[:0], doc); err != nil {
		return fmt.Errorf("document %q: %w", doc.ID(), err)
	}
	w.line = append(w.line, '\n')
	_, err = w.out.Write(w.line)
	return err
}

// Flush writes what is buffered.
func (w *Writer) Flush() error { return w.out.Flush() }

func appendText(dst []byte, doc document.Doc) ([]byte, error) { return append(dst, doc.Text()...), nil }

// quote cannot fail, since every reader checks that its strings are UTF-8.
func quote(dst []byte, s string) []byte {
	quoted, _ := jsontext.AppendQuote(dst, s)
	return escape.JSON(quoted, len(dst))
}

func separate(dst []byte, needed bool) []byte {
	if needed {
		return append(dst, ", "...)
	}
	return dst
}

// appendJSONL puts metadata beside the id and the text, as it was in the input.
// Fields that would clash with those two go under "meta", and then so does one of that name.
func appendJSONL(dst []byte, doc document.Doc) ([]byte, error) {
	dst = quote(append(dst, `{"id": `...), doc.ID())
	dst = quote(append(dst, `, "text": `...), doc.Text())
	fields, err := members(doc.Meta())
	clashes := func(f member) bool { return f.name == "id" || f.name == "text" }
	anyClash := slices.ContainsFunc(fields, clashes)
	var nested []byte
	for _, f := range fields {
		if clashes(f) || anyClash && f.name == "meta" {
			nested = f.append(separate(nested, nested != nil))
		} else {
			dst = f.append(separate(dst, true))
		}
	}
	if anyClash {
		dst = fmt.Appendf(dst, `, "meta": {%s}`, nested)
	}
	return append(dst, '}'), err
}

type member struct {
	name  string
	value jsontext.Value
}

func (m member) append(dst []byte) []byte {
	return append(append(quote(dst, m.name), ": "...), m.value...)
}

func members(object string) (all []member, err error) {
	if object == "" {
		return nil, nil
	}
	lenient := jsontext.AllowDuplicateNames(true)
	spaced, err := jsontext.AppendFormat(nil, object, lenient, jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true))
	if err != nil {
		return nil, err
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(escape.JSON(spaced, 0)), lenient)
	for _, err = decoder.ReadToken(); err == nil && decoder.PeekKind() == '"'; {
		name, _ := decoder.ReadToken() // formatting has checked the syntax
		m := member{name: name.String()}
		m.value, err = decoder.ReadValue()
		all = append(all, m)
	}
	return all, err
}
