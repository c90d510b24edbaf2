package vectors

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/internal/commit"
	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/vocab"
)

// Save writes the table to a local path, which is a folder for [SpaCy]. A file
// appears whole or not at all. Only [Native] holds every table: the notes say what
// another format has had to leave out, or what other programs will not read.
func (t *Table) Save(ctx context.Context, path string, format Format) (notes []string, err error) {
	if err := t.checkWritable(format); err != nil {
		return nil, err
	}
	if format == SpaCy {
		return t.notes(format), t.saveSpaCy(ctx, path)
	}
	return t.notes(format), commit.File(ctx, path, func(w io.Writer) error { return t.write(w, format) })
}

// Write is [Table.Save] to a stream, for any format but [SpaCy].
func (t *Table) Write(w io.Writer, format Format) (notes []string, err error) {
	if format == SpaCy {
		return nil, errors.New("a spaCy table is a folder; use Save, or MarshalBinary")
	}
	if err := t.checkWritable(format); err != nil {
		return nil, err
	}
	return t.notes(format), t.write(w, format)
}

func (t *Table) checkWritable(format Format) error {
	switch {
	case !slices.Contains(Writable(), format):
		return fmt.Errorf("the format %q cannot be written; choose from %v", format, Writable())
	case t.subwords.isFloret() && format != Native && format != SpaCy:
		return fmt.Errorf("a floret table has no words to write as %s; choose native or spacy, or add --only-corpus", format)
	}
	return t.Check()
}

// losses lists what a format cannot hold of the table as a whole.
func (t *Table) losses(format Format) (losses []string) {
	if format == Native {
		return nil
	}
	if !isZero(t.unknown) {
		losses = append(losses, "the vector for unknown words is left out")
	}
	if t.subwords != nil && !t.subwords.isFloret() {
		losses = append(losses, "the subwords are left out, so words without a row will have no vector")
	}
	if t.lower && format != SpaCy {
		losses = append(losses, "nothing says that words are to be looked up in lower case")
	}
	return losses
}

func (t *Table) notes(format Format) []string {
	var unfit, spaced, notUTF8 Instances
	holds := t.keyTest(format)
	for key, row := range t.All() {
		switch {
		case !holds(key, row):
			unfit.add(int64(row)+1, key.Text)
		case format == SpaCy && !utf8.ValidString(key.Text):
			notUTF8.add(int64(row)+1, key.Text)
		case (format == GloVe || format == Word2Vec) && strings.Contains(key.Text, " "):
			spaced.add(int64(row)+1, key.Text)
		}
	}
	notes := t.losses(format)
	if unfit.Count > 0 {
		notes = append(notes, fmt.Sprintf("keys that are left out, since %s cannot hold their white space or they have no text: %v", format, unfit))
	}
	if spaced.Count > 0 {
		notes = append(notes, fmt.Sprintf("keys with spaces, which spaCy reads and gensim refuses: %v", spaced))
	}
	if notUTF8.Count > 0 {
		notes = append(notes, fmt.Sprintf("keys that are not UTF-8, and keep only their ids: %v", notUTF8))
	}
	return notes
}

// keyTest returns a test of whether a key would be read back from a format.
func (t *Table) keyTest(format Format) func(vocab.Lexeme, int) bool {
	syntax, values := newRowSyntax(Options{}), make([]float32, t.matrix.width)
	syntax.width = len(values)
	return func(key vocab.Lexeme, row int) bool {
		switch {
		case format == Native || format == SpaCy:
			return true
		case key.Text == "":
			return key.ID == 0
		case format == GloVe && row == 0 && strings.HasPrefix(key.Text, "\ufeff"):
			return false // it would be read as a byte order mark
		case format == VecBin || !strings.ContainsAny(key.Text, " \t\n\r\x00"):
			return true
		case format == Word2VecBinary:
			return !strings.ContainsAny(key.Text, " \x00") && key.Text[0] != '\n'
		}
		read, err := syntax.parse(trimLine(appendTextRow(nil, key.Text, t.matrix.row(row))), values)
		return err == nil && string(read) == key.Text && bytes.IndexByte(read, '\n') < 0
	}
}

func (t *Table) write(w io.Writer, format Format) error {
	if format == Native {
		return writeParts(w, t.nativeParts())
	}
	holds, count := t.keyTest(format), 0
	for key, row := range t.All() {
		if holds(key, row) {
			count++
		}
	}
	if count == 0 {
		return fmt.Errorf("the table has no key that %s can hold, and a file without any could not be read; choose native", format)
	}
	out := bufio.NewWriterSize(w, bufferSize) // it keeps its first error
	if format == Word2Vec || format == Word2VecBinary {
		_, _ = fmt.Fprintf(out, "%d %d\n", count, t.matrix.width)
	}
	var record []byte
	for key, row := range t.All() {
		if !holds(key, row) {
			continue
		}
		record = appendRecord(record[:0], format, key.Text, t.matrix.row(row))
		if _, err := out.Write(record); err != nil {
			return err
		}
	}
	return out.Flush()
}

func appendRecord(dst []byte, format Format, word string, vector []float32) []byte {
	switch format {
	case VecBin:
		dst = append(dst, view.Bytes([]vecBinRecord{{uint32(len(word)), uint32(len(vector))}})...)
		return append(append(dst, word...), view.Bytes(vector)...)
	case Word2VecBinary:
		dst = append(append(dst, word...), ' ')
		return append(append(dst, view.Bytes(vector)...), '\n')
	default:
		return appendTextRow(dst, word, vector)
	}
}

// appendTextRow gives each value its shortest form, and a whole one a point, as gensim does.
func appendTextRow(dst []byte, word string, vector []float32) []byte {
	dst = append(dst, word...)
	for _, value := range vector {
		start := len(dst) + 1
		dst = strconv.AppendFloat(append(dst, ' '), float64(value), 'g', -1, 32)
		if isWhole(bytes.TrimPrefix(dst[start:], []byte("-"))) {
			dst = append(dst, ".0"...)
		}
	}
	return append(dst, '\n')
}

func writeParts(w io.Writer, parts [][]byte) error {
	for _, part := range parts {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}
