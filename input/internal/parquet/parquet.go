// Package parquet reads the rows of a Parquet file as JSON objects.
package parquet

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"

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

// guard is deferred. It turns the library's panics on damaged files into errors, and adds a remedy to the library's errors.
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

// LabelNames returns the names of class labels that Hugging Face has put in the file's metadata.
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
