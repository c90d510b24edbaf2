// Package export prints documents for other programs to read.
package export

import (
	"fmt"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/conllu"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/internal/row"
)

// A Form appends one document, without the newline that follows it.
type Form func(dst []byte, doc document.Doc) ([]byte, error)

// NewForm returns a form for one output, by the name that --as takes. It is nil for [DocBin].
func NewForm(name string, details *TokenDetails) Form {
	return map[string]Form{
		"text":   appendText,
		"jsonl":  jsonLines(details.Labels),
		"tokens": details.append,
		"words":  (&wordLines{details: details}).append,
		"conllu": new(conllu.Writer).Append,
	}[name]
}

// RecordLines returns a function that appends a record and its newline, in a form whose detail is [document.TextOnly].
func RecordLines(name string) func(dst []byte, r document.Record) ([]byte, error) {
	if name == "text" {
		return func(dst []byte, r document.Record) ([]byte, error) { return append(append(dst, r.Text...), '\n'), nil }
	}
	encoder := row.NewEncoder(row.Columns{})
	return func(dst []byte, r document.Record) ([]byte, error) {
		dst, err := encoder.Append(dst, &row.Row{Record: r})
		if err != nil {
			return nil, fmt.Errorf("document %q: %w", r.ID, err)
		}
		return append(dst, '\n'), nil
	}
}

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
