package export

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/tokenizer"
)

// DocBin names the one form that is not a line for each document.
const DocBin = "docbin"

// A Printer prints batches in any form. If it is framed, each frame is
// a line with a number, and then so many bytes, which are whole lines or a whole DocBin.
type Printer struct {
	out         *bufio.Writer
	sentences   bool
	needsTokens bool
	form        Form // nil for DocBins
	line        []byte
	pieces      []*binder.Piece // of the DocBin to come
	frame       *bytes.Buffer   // nil unless it is framed
}

// NewPrinter returns a printer for a form, by the name that --as takes. It must be finished.
func NewPrinter(w io.Writer, form string, details *TokenDetails, framed bool) *Printer {
	p := &Printer{out: bufio.NewWriterSize(w, 64<<10), form: NewForm(form, details), sentences: details.Sentences}
	p.needsTokens = needsTokens(form)
	if framed {
		p.frame = &bytes.Buffer{}
	}
	return p
}

func needsTokens(form string) bool { return form != "text" && form != "jsonl" }

// DetailOf says how much of each document a form prints.
func DetailOf(form string, details *TokenDetails) document.Detail {
	if needsTokens(form) || details.Labels || details.Sentences {
		return document.Everything
	}
	return document.TextOnly
}

// NeedsTokens reports whether the batches that are printed must have tokens.
func (p *Printer) NeedsTokens() bool { return p.needsTokens }

func (p *Printer) target() io.Writer {
	if p.frame != nil {
		return p.frame
	}
	return p.out
}

// Print adds a batch. A DocBin is held, compressed, until its frame or the printer ends.
func (p *Printer) Print(batch *document.Batch) (err error) {
	if p.form == nil {
		piece, err := binder.Bind(batch)
		if err == nil {
			p.pieces = append(p.pieces, piece)
		}
		return err
	}
	if p.sentences {
		batch, err = tokenizer.MarkSentences(batch)
	}
	for i := 0; err == nil && i < batch.Len(); i++ {
		if p.line, err = p.form(p.line[:0], batch.Doc(i)); err != nil {
			return fmt.Errorf("document %q: %w", batch.Doc(i).ID(), err)
		}
		p.line = append(p.line, '\n')
		_, err = p.target().Write(p.line)
	}
	return err
}

// PrintLines adds whole lines that are in the printer's form already.
func (p *Printer) PrintLines(lines []byte) error {
	_, err := p.target().Write(lines)
	return err
}

// EndFrame prints what has been added as a frame, which may be empty. It does nothing unless the printer is framed.
func (p *Printer) EndFrame() error {
	if p.frame == nil {
		return nil
	}
	if err := p.release(); err != nil {
		return err
	}
	_, _ = fmt.Fprintln(p.out, p.frame.Len()) // it keeps its first error
	_, err := p.frame.WriteTo(p.out)
	return err
}

// release writes the DocBin that is held, if any.
func (p *Printer) release() error {
	if len(p.pieces) == 0 {
		return nil
	}
	merged, err := binder.Merge(p.pieces...)
	p.pieces = nil
	if errors.Is(err, binder.ErrTooLarge) {
		return fmt.Errorf("%w, or write shards with the merge command", err)
	} else if err == nil {
		_, err = merged.WriteTo(p.target())
	}
	return err
}

// Flush prints the lines or frames that are complete.
func (p *Printer) Flush() error { return p.out.Flush() }

// Finish takes the error that has ended the printing, if any, and returns the first. Lines
// from before an error are still printed, but not a DocBin, which would pass for the whole.
func (p *Printer) Finish(err error) error {
	if err == nil && p.frame == nil {
		err = p.release()
	}
	return cmp.Or(err, p.Flush())
}
