package binder

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/flate"

	"github.com/corpuspack/corpuspack/internal/view"
)

// OpenPiece checks a file that [Piece.WriteTo] wrote, so that it can be merged. Only its
// strings are decompressed. The rest stays in the file, which must not change while
// the piece, or one merged from it, is in use. Any other DocBin gives [ErrNoIndex].
func OpenPiece(file io.ReaderAt, size int64) (*Piece, error) {
	index, err := readIndex(file, size)
	if err != nil {
		return nil, err
	}
	header, err := ReadHeader(file, size)
	if err != nil {
		return nil, err
	}
	p := &Piece{attrs: header.Attrs(), documents: int(index.Documents)}
	for n, entry := range index.Payloads {
		if !entry.liesWithin(size) || entry.PlainSize > MaxField {
			return nil, errDamagedIndex
		}
		payload := io.NewSectionReader(file, int64(entry.Offset), int64(entry.Size))
		if n != stringsPayload {
			p.columns[n] = deflated{[]part{{file: payload}}, int64(entry.PlainSize), entry.Adler}
			continue
		}
		set, ok := readStringSet(payload, index.Strings)
		if !ok {
			return nil, errDamagedIndex
		}
		p.strings = []stringSet{set}
	}
	return p, nil
}

func readStringSet(payload *io.SectionReader, count uint64) (set stringSet, ok bool) {
	d := newDecoder(bufio.NewReader(flate.NewReader(bufio.NewReaderSize(payload, int(min(payload.Size(), copyBytes))))))
	var text, previous []byte
	for range count {
		var err error
		if text, err = d.bytes(text[:0]); err != nil || bytes.Compare(text, previous) <= 0 {
			return nil, false
		}
		set = set.add(view.String(text))
		text, previous = previous, text
	}
	return set, true
}

// UnmarshalBinary opens any file that [Read] takes. One that lacks an index is compressed anew.
// It does not keep the bytes, and is only for a piece that is not yet in use.
func (p *Piece) UnmarshalBinary(data []byte) error {
	file, size := bytes.NewReader(data), int64(len(data))
	opened, err := OpenPiece(file, size)
	if errors.Is(err, ErrNoIndex) {
		opened, err = rebind(file, size)
	}
	if err != nil {
		return err
	}
	for _, c := range opened.columns {
		for i, p := range c.parts {
			if p.file != nil {
				_, offset, size := p.file.Outer()
				c.parts[i] = part{memory: bytes.Clone(data[offset:][:size])}
			}
		}
	}
	*p = *opened
	return nil
}

func rebind(file io.ReaderAt, size int64) (*Piece, error) {
	header, err := ReadHeader(file, size)
	if err != nil {
		return nil, err
	}
	pieces := []*Piece{{attrs: header.Attrs()}}
	for batch, err := range Read(file, size, "") {
		var piece *Piece
		if err == nil {
			piece, err = Bind(batch)
		}
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, piece)
	}
	return Merge(pieces...)
}
