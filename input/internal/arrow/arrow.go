// Package arrow reads the rows of Arrow's streams and files as JSON objects. Hugging Face saves streams, and Feather is the file format.
package arrow

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/corpuspack/corpuspack/input/internal/huggingface"
	"github.com/corpuspack/corpuspack/input/internal/record"
)

const fileMagic = "ARROW1"

// IsFile reports whether some bytes start the file format, which has to be read from its end.
func IsFile(head []byte) bool { return bytes.HasPrefix(head, []byte(fileMagic+"\x00\x00")) }

// IsStream reports whether they start a stream: with a mark, the padded length of the schema, and a short offset into that.
func IsStream(head []byte) bool {
	const longestSchema, longestOffset = 1 << 24, 256
	if len(head) < 12 || string(head[:4]) != "\xFF\xFF\xFF\xFF" {
		return false
	}
	length, offset := binary.LittleEndian.Uint32(head[4:]), binary.LittleEndian.Uint32(head[8:])
	return length%4 == 0 && length < longestSchema && offset < longestOffset
}

// maxBatchBytes bounds what a damaged length can make the library allocate. A batch is read whole.
const maxBatchBytes = 1<<31 - 1

type boundedAllocator struct{ memory.Allocator }

var errBatchTooLarge = errors.New("a record batch of the Arrow file claims over 2 GB; if it is sound, write it again in smaller batches")

func (a boundedAllocator) Allocate(size int) []byte { return a.Reallocate(size, nil) }

func (a boundedAllocator) Reallocate(size int, old []byte) []byte {
	if size > maxBatchBytes {
		panic(errBatchTooLarge) // an allocator has no other way to refuse, and guard recovers it
	}
	return a.Allocator.Reallocate(size, old)
}

var options = []ipc.Option{ipc.WithAllocator(boundedAllocator{memory.NewGoAllocator()}), ipc.WithBodySizeLimit(maxBatchBytes)}

// A Scanner is a [record.Scanner].
type Scanner struct {
	schema *arrow.Schema
	read   func() (arrow.RecordBatch, error) // whose result lasts until the next call
	batch  arrow.RecordBatch
	next   int // row of the batch
	values valueWriter
}

// guard is deferred. It turns the library's panics on damaged files into errors, and adds a remedy to the library's errors.
func guard(err *error) {
	switch fault := recover().(type) {
	case nil:
	case error:
		*err = fault
	default:
		*err = fmt.Errorf("%v", fault)
	}
	switch {
	case *err == nil || *err == io.EOF || errors.Is(*err, errMoreFollows) || errors.As(*err, &record.Bad{}): //nolint:errorlint // a wrapped EOF is a cut
	case errors.Is(*err, errBatchTooLarge):
		*err = errBatchTooLarge
	default:
		*err = fmt.Errorf("the Arrow file is %w or damaged (%w); download or copy it again", record.ErrCutShort, *err)
	}
}

var errMoreFollows = errors.New("more follows the end of the Arrow stream, as when files are joined with cat; give them as separate files")

// NewStreamScanner returns a scanner whose rows may be up to limit bytes long.
func NewStreamScanner(stream *bufio.Reader, limit int) (_ *Scanner, err error) {
	defer guard(&err)
	messages := &checkedMessages{stream: stream}
	messages.MessageReader = ipc.NewMessageReader(messages, options...)
	reader, err := ipc.NewReaderFromMessageReader(messages, options...)
	if err != nil {
		return nil, err
	}
	return &Scanner{schema: reader.Schema(), read: reader.Read, values: valueWriter{limit: limit}}, nil
}

// checkedMessages gives the library each message of a stream once its metadata has been checked.
type checkedMessages struct {
	ipc.MessageReader
	stream  *bufio.Reader
	checked bytes.Buffer
}

func (m *checkedMessages) Message() (*ipc.Message, error) {
	switch isEnd, err := readMetadata(&m.checked, m.stream); {
	case err != nil:
		return nil, err
	case !isEnd:
		return m.MessageReader.Message()
	}
	if _, err := m.stream.Peek(1); err != nil {
		return nil, err
	}
	return nil, errMoreFollows
}

// Read is what the library's reader of messages reads.
func (m *checkedMessages) Read(p []byte) (int, error) {
	if m.checked.Len() > 0 {
		return m.checked.Read(p)
	}
	n, err := m.stream.Read(p)
	return n, endedEarly(err)
}

// NewFileScanner is [NewStreamScanner] for the file format.
func NewFileScanner(file *io.SectionReader, limit int) (_ *Scanner, err error) {
	defer guard(&err)
	if err := checkFile(file); err != nil {
		return nil, err
	}
	reader, err := ipc.NewFileReader(file, options...)
	if err != nil {
		return nil, err
	}
	return &Scanner{schema: reader.Schema(), read: reader.Read, values: valueWriter{limit: limit}}, nil
}

// LabelNames returns the names of class labels that Hugging Face has put in the schema.
func (s *Scanner) LabelNames() map[string][]string {
	metadata, _ := s.schema.Metadata().GetValue(huggingface.MetadataKey)
	return huggingface.LabelNames(metadata)
}

// Next implements [record.Scanner].
func (s *Scanner) Next() (_ []byte, _ record.Place, err error) {
	defer guard(&err)
	for s.batch == nil || int64(s.next) >= s.batch.NumRows() || s.batch.NumCols() == 0 {
		if s.batch, err = s.read(); err != nil {
			return nil, record.Place{}, err
		}
		s.next = 0
	}
	s.next++
	row, err := s.values.row(s.batch, s.next-1)
	return row, record.Place{}, err
}
