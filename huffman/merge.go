package huffman

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A Merger joins packs of one codebook and one set of attributes, in order. Records
// are copied with their checksums, and need no codebook. The zero value is empty.
// It serves one goroutine at a time.
type Merger struct {
	merged   fileBuilder
	records  []*io.SectionReader
	bytes    int64 // of the records
	codebook []byte
}

// Size returns the bytes of the merged file.
func (m *Merger) Size() int64 {
	return headerSize + m.bytes + int64(len(m.merged.ends))*(endSize+idEntrySize) + int64(len(m.codebook))
}

// Embed makes the merged file carry its codebook, so that it can be read on its own.
// The merger keeps the bytes, which must not change.
func (m *Merger) Embed(codebook []byte) { m.codebook = codebook }

// Add checks a pack's records, and appends them. They are read from source, which has
// the same bytes as the file and must last until [Merger.WriteTo] is done. The file itself need not.
func (m *Merger) Add(f *File, source io.ReaderAt) error {
	if len(m.records) > 0 && f.h.Codebook != m.merged.Codebook {
		return fmt.Errorf("it has the codebook %v, and the packs before it %v; pack them again under one codebook, as the merge command does", f.h.Codebook, m.merged.Codebook)
	}
	if len(m.merged.ends) == 0 {
		m.merged.Version, m.merged.Codebook, m.merged.Flags = f.h.Version, f.h.Codebook, f.h.Flags&attrFlags
	} else if f.Len() > 0 && f.Attrs() != m.merged.attrs() {
		return fmt.Errorf("it has the attributes %v, and the packs before it %v; give them all the same, as --attrs does", f.Attrs(), m.merged.attrs())
	}
	records := io.NewSectionReader(source, headerSize, int64(f.h.IndexOffset)-headerSize)
	if size := m.Size() + records.Size() + int64(len(f.ends)+len(f.ids)); size > MaxFileBytes {
		return fmt.Errorf("%d documents need %d bytes, and %w; merge fewer at once", len(m.merged.ends)+f.Len(), size, ErrTooLarge)
	}
	if err := f.checkRecords(records); err != nil {
		return err
	}
	hashes := make([]uint64, f.Len())
	for entry := range hashes {
		hash, n := f.idAt(entry)
		if n >= f.Len() {
			return f.badIndex("names a document that is not there")
		}
		hashes[n] = hash
	}
	for n := range hashes {
		_, end := f.bounds(n)
		m.merged.ends = append(m.merged.ends, int(m.bytes)+end)
	}
	m.merged.hashes = append(m.merged.hashes, hashes...)
	m.records = append(m.records, records)
	m.bytes += records.Size()
	m.merged.Tokens += f.h.Tokens
	m.merged.TextBytes += f.h.TextBytes
	return nil
}

func fromStart(section *io.SectionReader) *bufio.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(section.Outer()), int(min(section.Size(), 1<<20)))
}

func (f *File) checkRecords(records *io.SectionReader) error {
	in := fromStart(records)
	var record []byte
	for n := range f.Len() {
		start, end, err := f.checkedBounds(n)
		if err != nil {
			return err
		}
		record = slices.Grow(record[:0], end-start)[:end-start]
		if _, err := io.ReadFull(in, record); err != nil {
			return err
		}
		if _, err := checkRecord(record, start, n); err != nil {
			return err
		}
	}
	return nil
}

// WriteTo writes the merged file.
func (m *Merger) WriteTo(w io.Writer) (int64, error) {
	switch {
	case len(m.records) == 0:
		return 0, errors.New("there are no packs to merge; give at least one")
	case m.codebook != nil && FingerprintOf(m.codebook) != m.merged.Codebook:
		return 0, fmt.Errorf("the packs have the codebook %v, and cannot carry %v", m.merged.Codebook, FingerprintOf(m.codebook))
	}
	b := m.merged
	if m.codebook != nil {
		b.Flags |= codebookFlag
	}
	header, index, err := b.finish(headerSize+m.bytes, m.Size())
	var written int64
	write := func(part io.WriterTo) {
		if err == nil {
			var n int64
			n, err = part.WriteTo(w)
			written += n
		}
	}
	write(bytes.NewReader(header))
	for _, records := range m.records {
		write(fromStart(records))
	}
	write(bytes.NewReader(index))
	write(bytes.NewReader(m.codebook))
	return written, err
}

// MergeBytes returns what a [Merger] makes of some pack files. It carries its codebook if any of them does,
// and shares no memory with them.
func MergeBytes(packs ...[]byte) ([]byte, error) {
	var m Merger
	for i, pack := range packs {
		f, err := Load(pack)
		if err == nil {
			err = m.Add(f, bytes.NewReader(pack))
		}
		if err != nil {
			return nil, fmt.Errorf("pack %d: %w", i+1, err)
		}
		if f.Codebook() != nil {
			m.Embed(f.Codebook())
		}
	}
	merged := bytes.NewBuffer(make([]byte, 0, m.Size()+bytes.MinRead))
	if _, err := m.WriteTo(merged); err != nil {
		return nil, err
	}
	return merged.Bytes(), nil
}
