// Package export prints documents for other programs to read.
package export

import (
	"bufio"
	"fmt"
	"io"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/conllu"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/internal/row"
)

// A Form appends one document, without the newline that follows it.
type Form func(dst []byte, doc document.Doc) ([]byte, error)

// NewForm returns a form for one output, by the name that --as takes.
func NewForm(name string, details *TokenDetails) Form {
	return map[string]Form{
		"text":   appendText,
		"jsonl":  jsonLines(details.Labels),
		"tokens": details.append,
		"words":  (&wordLines{details: details}).append,
		"conllu": new(conllu.Writer).Append,
	}[name]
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

// jsonLines returns the form jsonl, with or without a document's labels.
func jsonLines(withLabels bool) Form {
	var columns row.Columns
	if withLabels {
		columns = row.AllLabels
	}
	encoder := row.NewEncoder(columns)
	var r row.Row
	return func(dst []byte, doc document.Doc) (_ []byte, err error) {
		if r.Record = doc.Record(); withLabels {
			if r.Labels, err = labels.Of(doc); err != nil {
				return dst, err
			}
		}
		return encoder.Append(dst, &r)
	}
}

func separate(dst []byte, needed bool) []byte {
	if needed {
		return append(dst, ", "...)
	}
	return dst
}
