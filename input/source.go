package input

import (
	"bufio"
	"context"
	"io"

	"github.com/corpuspack/corpuspack/input/internal/iob"
	"github.com/corpuspack/corpuspack/input/internal/record"
	"github.com/corpuspack/corpuspack/internal/spill"
)

const maxBufferSize = 128 << 10

// An entry is a file, or a member of an archive.
type entry struct {
	path, name string // for messages, and for ids
	named      bool   // the user named it, and it was not found in a folder or an archive
	depth      int    // in archives
	partition  string // as in [File]

	format Format
	// decoded means that it is converted from another encoding, whose decoder has put U+FFFD for any bad byte.
	decoded  bool
	kind     recordKind
	entities bool // it is a treebank that has entity tags
	layout   *iob.Layout
	// names are what its schema calls the numbers in a field, by its key.
	names map[string][]string
	// folder is the name of its folder, or is empty.
	folder string
	// isStream means that the plan could not look into it.
	isStream bool
}

func (f File) entry() *entry {
	return &entry{path: f.Path, name: f.Name, named: !f.Found, partition: f.Partition, folder: f.folder(), isStream: f.Stream}
}

// A source is an entry, or a range of a file, open for reading.
type source struct {
	*entry
	text       *bufio.Reader
	start      record.Place
	compressed bool
	endsInCR   bool // its lines end in CR alone, which text gives as LF
	// whole is the file as it is stored, if it can be read at any offset.
	whole *io.SectionReader
	raw   *countingReader
	// members is the buffer that all members of an archive are read through.
	members *bufio.Reader
	// reopen gives the source from its start a second time. It is nil for a stream or a member of an archive.
	reopen func() (*source, error)
	close  func()
}

type countingReader struct {
	io.Reader
	count int64
	// The first error is kept: a terminal reports its end only once, and a look ahead swallows a fault.
	err error
}

func (r *countingReader) Read(p []byte) (n int, _ error) {
	if r.err == nil {
		n, r.err = r.Reader.Read(p)
		r.count += int64(n)
	}
	return n, r.err
}

// newSource returns a source that reads through buffer, which nothing else may use until the source is closed.
func newSource(e *entry, raw io.Reader, buffer *bufio.Reader, release func()) *source {
	s := &source{entry: e, text: buffer, start: record.Place{Line: 1}, raw: &countingReader{Reader: raw}, close: release}
	buffer.Reset(s.raw)
	return s
}

// openSource opens a range of a file, or all of it if r is nil.
func openSource(ctx context.Context, file File, o Options, r *byteRange) (*source, error) {
	opened, err := openUnchanged(ctx, file)
	if err != nil {
		return nil, err
	}
	raw, size := io.Reader(opened), file.Size
	if file.Stream {
		size = maxBufferSize
	} else if r != nil {
		raw = io.NewSectionReader(opened, r.Start, r.End-r.Start)
		o.Format = r.Format
	}
	buffer := bufio.NewReaderSize(nil, int(min(max(size, headSize), maxBufferSize))) // a corpus may be a million tiny files
	s := newSource(file.entry(), raw, buffer, func() { _ = opened.Close() })
	if r != nil && r.Start > 0 {
		s.format = r.Format
		s.start = record.Place{Line: r.FirstLine, Byte: r.Start}
		return s, nil
	}
	if !file.Stream {
		s.whole = io.NewSectionReader(opened, 0, size)
		s.reopen = func() (*source, error) { return openSource(ctx, file, o, nil) }
	}
	if err := s.identify(o); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// atAnyOffset gives use the source's bytes, by way of a temporary file if they come as a stream.
func (s *source) atAnyOffset(use func(*io.SectionReader) error) error {
	if s.whole != nil {
		s.raw.count = 0 // what use reads is counted instead
		return use(io.NewSectionReader(countingReaderAt{s.whole, s.raw}, 0, s.whole.Size()))
	}
	var copied spill.Buffer
	defer copied.Close()
	if _, err := s.text.WriteTo(&copied); err != nil {
		return &Error{Path: s.path, Err: err}
	}
	file, err := copied.Section(0, copied.Size())
	if err != nil {
		return err
	}
	return use(file)
}

type countingReaderAt struct {
	io.ReaderAt
	counter *countingReader
}

func (r countingReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.ReaderAt.ReadAt(p, offset)
	r.counter.count += int64(n)
	return n, err
}
