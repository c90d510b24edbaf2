// Package export prints documents for other programs to read.
package export

import (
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
