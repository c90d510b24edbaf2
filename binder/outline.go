package binder

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/klauspost/compress/zlib"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/corpuspack/corpuspack/vocab"
)

// An outline is all that a reader needs of a DocBin except its token rows.
// Nothing in it is allocated on the word of a length: it grows as bytes arrive.
type outline struct {
	attrs                []int
	rowsOffset, rowsSize int64 // in the decompressed stream
	spaces               []byte
	lengths              []int
	strings              *vocab.StringStore
	unknownSpaces        []bool
	userData             [][]byte
}

// A stream is the decompressed bytes of a DocBin.
type stream struct {
	zlib     io.Reader
	inflated int64
	plain    *bufio.Reader
	*msgpack.Decoder
}

func openStream(file io.Reader) (*stream, error) {
	z, err := zlib.NewReader(bufio.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("this is not a DocBin (%w); give a .spacy file", err)
	}
	s := &stream{zlib: z}
	s.plain = bufio.NewReaderSize(s, 64<<10)
	s.Decoder = msgpack.NewDecoder(s.plain) // it adds no buffer of its own to a bufio.Reader
	return s, nil
}

func (s *stream) Read(p []byte) (int, error) {
	n, err := s.zlib.Read(p)
	s.inflated += int64(n)
	return n, err
}

func (s *stream) offset() int64 { return s.inflated - int64(s.plain.Buffered()) }

// each calls read for every entry of an array.
func (s *stream) each(read func() error) error {
	count, err := s.DecodeArrayLen()
	for ; err == nil && count > 0; count-- {
		err = read()
	}
	return err
}

func (s *stream) bytes() ([]byte, error) {
	size, err := s.DecodeBytesLen()
	if err != nil || size <= 0 {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(s.plain, int64(size)))
	if err == nil && len(data) < size {
		err = io.ErrUnexpectedEOF
	}
	return slices.Clone(data), err // ReadAll leaves room to spare
}

func damaged(cause error) error {
	return fmt.Errorf("the DocBin is damaged: %w; copy it again, or run the job that made it again", cause)
}

func readOutline(file io.Reader) (*outline, error) {
	s, err := openStream(file)
	if err != nil {
		return nil, err
	}
	o := &outline{strings: vocab.NewStringStore()}
	o.strings.AddSymbols()
	if err := o.readFields(s); err != nil {
		return nil, damaged(fmt.Errorf("at decompressed byte %d: %w", s.offset(), err))
	}
	if err := o.check(); err != nil {
		return nil, damaged(err)
	}
	return o, nil
}

func (o *outline) readFields(s *stream) error {
	count, err := s.DecodeMapLen()
	for ; err == nil && count > 0; count-- {
		var key string
		if key, err = s.DecodeString(); err == nil {
			err = o.readField(s, key)
		}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("it is cut short")
	} else if err != nil {
		return err
	}
	// Reaching the end is also what verifies the checksum.
	if _, err = s.plain.ReadByte(); err == nil {
		return errors.New("more data follows the documents")
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func (o *outline) readField(s *stream, key string) (err error) {
	switch key {
	case "attrs":
		return s.each(func() error {
			attr, err := s.DecodeInt()
			o.attrs = append(o.attrs, attr)
			return err
		})
	case "tokens":
		size, err := s.DecodeBytesLen()
		if err == nil {
			o.rowsOffset, o.rowsSize = s.offset(), int64(size)
			_, err = s.plain.Discard(size)
		}
		return err
	case "spaces":
		o.spaces, err = s.bytes()
		return err
	case "lengths":
		lengths, err := s.bytes()
		for ; len(lengths) >= 4; lengths = lengths[4:] {
			o.lengths = append(o.lengths, int(binary.LittleEndian.Uint32(lengths)))
		}
		return err
	case "strings":
		return s.each(func() error {
			text, err := s.DecodeString()
			if err == nil && !utf8.ValidString(text) {
				err = fmt.Errorf("the string %.100q is not valid UTF-8", text)
			}
			o.strings.Add(text)
			return err
		})
	case "flags":
		return s.each(func() error {
			flags, err := appendJSON(nil, s.Decoder, 0)
			o.unknownSpaces = append(o.unknownSpaces, string(flags) == `{"has_unknown_spaces":true}`)
			return err
		})
	case "user_data":
		return s.each(func() error {
			entry, err := s.bytes()
			o.userData = append(o.userData, entry)
			return err
		})
	default:
		return skip(s.Decoder, 0)
	}
}

// check catches what spaCy lets pass: with wrong lengths it drops tokens silently.
func (o *outline) check() error {
	if !slices.Contains(o.attrs, attrOrth) {
		return errors.New("its attributes lack ORTH")
	}
	var tokens int64
	for _, length := range o.lengths {
		tokens += int64(length)
	}
	if tokens != int64(len(o.spaces)) || tokens*8*int64(len(o.attrs)) != o.rowsSize {
		return fmt.Errorf("its lengths add up to %d tokens, but it has %d space flags and %d bytes of rows of %d attributes",
			tokens, len(o.spaces), o.rowsSize, len(o.attrs))
	}
	return nil
}
