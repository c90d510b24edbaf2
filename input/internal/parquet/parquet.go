// Package parquet reads the rows of a Parquet file as JSON objects.
package parquet

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/corpuspack/corpuspack/input/internal/huggingface"
	"github.com/corpuspack/corpuspack/input/internal/record"
)

// A file starts and ends with one of these.
const (
	Magic          = "PAR1"
	EncryptedMagic = "PARE"
)

// rowsAtOnce is small, since rows keep their pages in memory.
const rowsAtOnce = 32

// A Scanner is a [record.Scanner]. Close it when done.
type Scanner struct {
	data   *io.SectionReader
	plain  *plainFile
	file   *parquet.File // the library's view of plain
	root   *field
	limit  int
	names  map[string][]string
	groups []rowGroup // that are still to be read
	rows   parquet.Rows
	left   int64 // of the open group's rows

	buffer, ready []parquet.Row
	columns       [][]parquet.Value // of the present row: what is still to be read of each
	json          []byte
}

// An unsupportedError refuses a file that may well be sound.
type unsupportedError string

func (e unsupportedError) Error() string { return string(e) }

func errFeature(name string) error {
	return unsupportedError("the Parquet file uses " + name + ", which cannot be read here; write it again without that")
}

// guard turns the library's panics on damaged files into errors, and words the others.
func guard(err *error) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("%v", fault)
	}
	if unsupported, is := errors.AsType[unsupportedError](*err); is {
		*err = unsupported
	} else if *err != nil && *err != io.EOF && !errors.As(*err, &record.Bad{}) { //nolint:errorlint // a wrapped EOF is a cut
		*err = fmt.Errorf("the Parquet file is %w or damaged (%w); download or copy it again", record.ErrCutShort, *err)
	}
}

// NewScanner returns a scanner whose rows may be up to limit bytes long.
func NewScanner(file io.ReaderAt, size int64, limit int) (s *Scanner, err error) {
	defer guard(&err)
	s = &Scanner{data: io.NewSectionReader(file, 0, size), limit: limit, buffer: make([]parquet.Row, rowsAtOnce)}
	footer, err := readFooter(s.data)
	if err != nil {
		return nil, err
	}
	for _, entry := range footer.Metadata {
		if entry.Key == huggingface.MetadataKey {
			s.names = huggingface.LabelNames(entry.Value)
		}
	}
	if len(footer.Schema) == 1 {
		return s, nil // it has no columns, and so no rows
	}
	if s.plain, s.file, err = openPlain(footer); err != nil {
		return nil, err
	}
	s.root = newField(s.file.Root(), footer.leaves())
	s.groups = footer.RowGroups
	s.columns = make([][]parquet.Value, s.root.endLeaf)
	return s, nil
}

// LabelNames returns those that Hugging Face has put in the file's metadata.
func (s *Scanner) LabelNames() map[string][]string { return s.names }

// Close releases the open row group.
func (s *Scanner) Close() {
	if s.rows != nil {
		_ = s.rows.Close() // it was only read
		s.rows = nil
	}
}

// Next implements [record.Scanner].
func (s *Scanner) Next() (_ []byte, _ record.Place, err error) {
	defer guard(&err)
	for len(s.ready) == 0 {
		if err := s.fill(); err != nil {
			return nil, record.Place{}, err
		}
	}
	row, size := s.ready[0], 0
	s.ready = s.ready[1:]
	row.Range(func(column int, values []parquet.Value) bool {
		s.columns[column] = values
		return true
	})
	for _, value := range row {
		if value.Kind() == parquet.ByteArray {
			size += len(value.ByteArray())
		}
	}
	if size > s.limit {
		return nil, record.Place{}, record.Bad{Err: record.ErrTooLong}
	}
	s.json = s.appendPresent(s.json[:0], s.root)
	return s.json, record.Place{}, nil
}

func (s *Scanner) fill() error {
	if s.left == 0 {
		s.Close()
		if len(s.groups) == 0 {
			return io.EOF
		}
		if err := s.plain.startGroup(s.data, s.groups[0]); err != nil {
			return err
		}
		s.rows = s.file.RowGroups()[0].Rows()
		s.left = s.groups[0].NumRows
		s.groups = s.groups[1:]
		return nil
	}
	count, err := s.rows.ReadRows(s.buffer[:min(s.left, rowsAtOnce)])
	s.ready = s.buffer[:count]
	s.left -= int64(count)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	} else if count == 0 {
		return errors.New("a row group has fewer rows than it says")
	}
	return nil
}

// A field is a node of the schema, with the leaf columns below it.
type field struct {
	*parquet.Column
	children           []*field
	firstLeaf, endLeaf int
	// Of a list or a map: the repeated node, and of a list, the node that is an element, which may be the same.
	entries, element *field
	format           formatter // of a leaf
}

func newField(column *parquet.Column, leaves []format.SchemaElement) *field {
	f := &field{Column: column}
	if column.Leaf() {
		f.firstLeaf = column.Index()
		f.endLeaf = column.Index() + 1
		f.format = formatterFor(column.Type(), leaves[column.Index()])
		return f
	}
	for _, child := range column.Columns() {
		f.children = append(f.children, newField(child, leaves))
	}
	f.firstLeaf = f.children[0].firstLeaf
	f.endLeaf = f.children[len(f.children)-1].endLeaf
	switch only := f.children[0]; logicalType(column.Type()).(type) {
	case *format.MapType:
		f.entries = only
	case *format.ListType:
		// Older writers leave out the middle level, as the format's rules for backward compatibility describe.
		f.entries, f.element = only, only
		if len(only.children) == 1 && !slices.Contains([]string{"array", column.Name() + "_tuple"}, only.Name()) {
			f.element = only.children[0]
		}
	}
	return f
}

// isAbsent reports whether the next value of a field is null, or an empty list, and if so passes over it.
func (s *Scanner) isAbsent(f *field) bool {
	if s.columns[f.firstLeaf][0].DefinitionLevel() >= f.MaxDefinitionLevel() {
		return false
	}
	for leaf := f.firstLeaf; leaf < f.endLeaf; leaf++ {
		s.columns[leaf] = s.columns[leaf][1:]
	}
	return true
}

func (s *Scanner) appendValue(dst []byte, f *field) []byte {
	switch {
	case f.Repeated():
		return s.appendEach(dst, f, "[]", func(dst []byte) []byte { return s.appendPresent(dst, f) })
	case s.isAbsent(f):
		return append(dst, "null"...)
	default:
		return s.appendPresent(dst, f)
	}
}

// appendEach calls appendOne for each repeat of a field.
func (s *Scanner) appendEach(dst []byte, f *field, brackets string, appendOne func([]byte) []byte) []byte {
	dst = append(dst, brackets[0])
	for more := !s.isAbsent(f); more; {
		dst = appendOne(dst)
		if rest := s.columns[f.firstLeaf]; len(rest) > 0 && rest[0].RepetitionLevel() == f.MaxRepetitionLevel() {
			dst = append(dst, ',')
		} else {
			more = false
		}
	}
	return append(dst, brackets[1])
}

func (s *Scanner) appendPresent(dst []byte, f *field) []byte {
	switch {
	case f.format != nil:
		dst = f.format(dst, s.columns[f.firstLeaf][0])
		s.columns[f.firstLeaf] = s.columns[f.firstLeaf][1:]
		return dst
	case f.element != nil && f.element == f.entries:
		return s.appendValue(dst, f.entries)
	case f.element != nil:
		return s.appendEach(dst, f.entries, "[]", func(dst []byte) []byte { return s.appendValue(dst, f.element) })
	case f.entries != nil && len(f.entries.children) == 2:
		return s.appendEach(dst, f.entries, "{}", func(dst []byte) []byte {
			start := len(dst)
			dst = s.appendValue(dst, f.entries.children[0])
			if dst[start] != '"' {
				dst = record.AppendString(dst[:start], string(dst[start:]))
			}
			return s.appendValue(append(dst, ':'), f.entries.children[1])
		})
	}
	dst = append(dst, '{')
	for _, child := range f.children {
		dst = s.appendValue(record.AppendKey(dst, child.Name()), child)
	}
	return append(dst, '}')
}
