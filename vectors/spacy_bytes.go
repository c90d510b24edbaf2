package vectors

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/corpuspack/corpuspack/internal/npy"
)

// MarshalBinary returns the table as spaCy's Vectors.to_bytes would. That has no
// place for the unknown vector or for fastText's subwords, so a table with either is refused.
func (t *Table) MarshalBinary() ([]byte, error) {
	if err := t.Check(); err != nil {
		return nil, err
	}
	if losses := t.losses(SpaCy); len(losses) > 0 {
		return nil, fmt.Errorf("in spaCy's bytes, %s; use Write with the native format", losses[0])
	}
	m := t.spaCyMatrix()
	if size := int64(m.rows) * int64(m.width) * 4; size > math.MaxInt32 {
		return nil, fmt.Errorf("the matrix has %d bytes, and spaCy's bytes hold under 2 GiB; use Save", size)
	}
	var keys, array, all bytes.Buffer // writing to these cannot fail
	_ = t.writeSpaCyKeys(&keys)
	encoder := msgpack.NewEncoder(&array)
	_ = encoder.EncodeMapLen(5)
	_ = encoder.EncodeMulti([]byte("nd"), true, []byte("type"), npy.Float32, []byte("kind"), []byte{}, []byte("shape"), []int{m.rows, m.width}, []byte("data"))
	_ = encoder.EncodeBytesLen(m.rows * m.width * 4)
	_ = writeParts(&array, m.bytes())

	encoder = msgpack.NewEncoder(&all)
	_ = encoder.EncodeMapLen(4)
	err := encoder.EncodeMulti("strings", string(t.spaCyStrings()), keysFile, keys.Bytes(), matrixFile, array.Bytes(), configFile, string(t.spaCyConfig()))
	return all.Bytes(), err
}

// UnmarshalBinary replaces the table with one that spaCy's Vectors.to_bytes or [Table.MarshalBinary] wrote.
// It does not keep the bytes.
func (t *Table) UnmarshalBinary(data []byte) error {
	r := &spaCyReader{}
	if err := r.readBytes(data); err != nil {
		return fmt.Errorf("the bytes are not those of spaCy's Vectors.to_bytes: %w", err)
	}
	t.keys = r.table.keys
	t.matrix = r.table.matrix
	t.unknown = r.table.unknown
	t.subwords = r.table.subwords
	t.lower = r.table.lower
	t.origin, t.file = r.table.origin, nil
	t.ranking.Store(nil)
	return nil
}

func (r *spaCyReader) readBytes(data []byte) error {
	parts, _, err := readFlatMap(data)
	if err != nil {
		return err
	}
	array, shape, err := readFlatMap(parts["vectors"])
	if err != nil || len(shape) != 2 {
		return errors.New("it has no matrix")
	}
	if err := r.readMatrix(bytes.NewReader(array["data"]), npy.Header{Type: string(array["type"]), Rows: shape[0], Width: shape[1]}); err != nil {
		return err
	}
	for _, part := range []struct {
		data []byte
		read func(io.Reader) error
	}{{parts[configFile], r.readConfig}, {parts[keysFile], r.readKeys}, {parts["strings"], r.readStrings}} {
		if part.data != nil {
			if err := part.read(bytes.NewReader(part.data)); err != nil {
				return err
			}
		}
	}
	return nil
}

// readFlatMap returns views of a msgpack map's bins and strings, and the numbers of its "shape".
func readFlatMap(data []byte) (values map[string][]byte, shape []int64, err error) {
	in := bytes.NewReader(data)
	decoder, values := msgpack.NewDecoder(in), map[string][]byte{}
	next := func() (value []byte) {
		var size int
		if size, err = decoder.DecodeBytesLen(); err == nil && (size < 0 || size > in.Len()) {
			err = io.ErrUnexpectedEOF
		}
		if err == nil {
			value = data[len(data)-in.Len():][:size]
			_, err = in.Seek(int64(size), io.SeekCurrent)
		}
		return value
	}
	count, err := decoder.DecodeMapLen()
	for ; err == nil && count > 0; count-- {
		switch key := string(next()); {
		case err != nil:
		case key == "nd":
			_, err = decoder.DecodeBool()
		case key == "shape":
			var dimensions [2]int64
			err = decoder.Decode(&dimensions)
			shape = dimensions[:]
		default:
			values[key] = next()
		}
	}
	return values, shape, err
}
