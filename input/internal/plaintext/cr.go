package plaintext

import (
	"bytes"
	"io"
)

// EndsLinesWithCR reports whether the start of a text has lines that end in CR
// alone, as Excel's "CSV (Macintosh)" has, and none that end otherwise.
func EndsLinesWithCR(head []byte) bool {
	first := bytes.IndexByte(head, '\r')
	return first >= 0 && first < len(head)-1 && bytes.IndexByte(head, '\n') < 0
}

// FromCR returns a text with LF in place of each CR or CRLF.
func FromCR(text io.Reader) io.Reader { return &crReader{text: text} }

type crReader struct {
	text    io.Reader
	afterCR bool
}

func (r *crReader) Read(p []byte) (kept int, _ error) {
	n, err := r.text.Read(p)
	for _, b := range p[:n] {
		endsCRLF := r.afterCR && b == '\n'
		r.afterCR = b == '\r'
		if r.afterCR {
			b = '\n'
		}
		if !endsCRLF {
			p[kept] = b
			kept++
		}
	}
	return kept, err
}
