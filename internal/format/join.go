package format

import (
	"io"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/spill"
)

// A Merger joins more than [Format.Join] can hold in memory. A format may implement it, and a standalone
// one should, since the merge command joins a whole corpus into one such file.
type Merger interface {
	// OpenPart returns a joinable shard as a part. The file lasts until the part has been written.
	OpenPart(file *io.SectionReader) (Part, error)
	// NewJoiner returns a joiner that keeps pieces in spilled. If carried is not nil, the file is to include it.
	NewJoiner(spilled *spill.Buffer, carried *Codebook) Joiner
	// CheckFits fails if one file cannot hold the tokens. storedBytes is the size of the inputs that are in this format already.
	CheckFits(attrs document.AttrSet, tokens, storedBytes int64) error
}

// A Counter is a part that knows its counts. The parts of a standalone format without an index
// must implement it, since their shards may have no manifest.
type Counter interface {
	Len() int
	Tokens() int64
}

// A Joiner makes one file of the parts that are added to it.
type Joiner interface {
	Add(Part) error
	Finish() (io.WriterTo, error)
}

// MergerOf returns a format's own [Merger], or else one that joins each shard in memory.
func MergerOf(f Format) Merger {
	if merger, ok := f.(Merger); ok {
		return merger
	}
	return &memoryMerger{format: f}
}

type memoryMerger struct {
	format Format
	pieces []Piece
}

func (m *memoryMerger) OpenPart(file *io.SectionReader) (Part, error) {
	data := make([]byte, file.Size())
	if _, err := io.ReadFull(io.NewSectionReader(file, 0, file.Size()), data); err != nil {
		return nil, err
	}
	return m.format.Parse(data)
}

func (m *memoryMerger) NewJoiner(*spill.Buffer, *Codebook) Joiner {
	return &memoryMerger{format: m.format}
}

func (*memoryMerger) CheckFits(document.AttrSet, int64, int64) error { return nil }

func (m *memoryMerger) Add(part Part) error {
	m.pieces = append(m.pieces, part.(Piece))
	return nil
}

func (m *memoryMerger) Finish() (io.WriterTo, error) { return m.format.Join(m.pieces) }

// Spill appends some contents to a buffer, and returns where they are.
func Spill(to *spill.Buffer, contents io.WriterTo) (*io.SectionReader, error) {
	start := to.Size()
	if _, err := contents.WriteTo(to); err != nil {
		return nil, err
	}
	return to.Section(start, to.Size())
}
