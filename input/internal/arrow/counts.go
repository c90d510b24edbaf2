package arrow

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	flatbuffers "github.com/google/flatbuffers/go"
)

// The library allocates by the counts in a file's metadata without checking them, and running out of memory cannot be recovered.
// So each count that it would believe is checked here first. An offset that is out of range panics, which guard turns into an error.

// These are the places of fields in the tables of Arrow's Message.fbs, Schema.fbs and File.fbs.
const (
	messageHeaderType, messageHeader, messageMetadata = 6, 8, 12
	schemaFields, schemaMetadata                      = 6, 8
	fieldChildren, fieldMetadata                      = 14, 16
	dictionaryData                                    = 6
	batchVariadicCounts                               = 12
	footerSchema, footerDictionaries, footerBatches   = 6, 8, 10

	schemaHeader, dictionaryHeader, batchHeader = 1, 2, 3
)

const maxMetadataBytes, maxFieldDepth = 64 << 20, 64

var errCount = errors.New("its metadata counts more than it holds")

// A table is a FlatBuffers table. left is how many more elements its buffer could hold. All tables of one buffer
// share that budget, so a cycle of offsets ends too.
type table struct {
	flatbuffers.Table
	left *int64
}

func rootOf(buffer []byte) table {
	return table{flatbuffers.Table{Bytes: buffer, Pos: flatbuffers.GetUOffsetT(buffer)}, new(int64(len(buffer)))}
}

func (t table) at(position flatbuffers.UOffsetT) table {
	t.Pos = t.Indirect(position)
	return t
}

func (t table) child(field flatbuffers.VOffsetT) table {
	return t.at(t.Pos + flatbuffers.UOffsetT(t.Offset(field)))
}

func (t table) take(count int64) {
	if *t.left -= count; count < 0 || *t.left < 0 {
		panic(errCount)
	}
}

// vector returns where each element of a field is.
func (t table) vector(field flatbuffers.VOffsetT, size int) (positions []flatbuffers.UOffsetT) {
	offset := flatbuffers.UOffsetT(t.Offset(field))
	if offset == 0 {
		return nil
	}
	t.take(int64(t.VectorLen(offset)))
	for i := range t.VectorLen(offset) {
		positions = append(positions, t.Vector(offset)+flatbuffers.UOffsetT(i*size))
	}
	return positions
}

func checkMessage(metadata []byte) {
	message := rootOf(metadata)
	message.vector(messageMetadata, flatbuffers.SizeUOffsetT)
	switch message.GetByteSlot(messageHeaderType, 0) {
	case schemaHeader:
		checkSchema(message.child(messageHeader))
	case dictionaryHeader:
		checkBatch(message.child(messageHeader).child(dictionaryData))
	case batchHeader:
		checkBatch(message.child(messageHeader))
	}
}

func checkSchema(schema table) {
	schema.vector(schemaMetadata, flatbuffers.SizeUOffsetT)
	checkFields(schema, schemaFields, 0)
}

func checkFields(parent table, list flatbuffers.VOffsetT, depth int) {
	if depth > maxFieldDepth {
		panic(errCount)
	}
	for _, position := range parent.vector(list, flatbuffers.SizeUOffsetT) {
		field := parent.at(position)
		field.vector(fieldMetadata, flatbuffers.SizeUOffsetT)
		checkFields(field, fieldChildren, depth+1)
	}
}

func checkBatch(batch table) {
	for _, position := range batch.vector(batchVariadicCounts, flatbuffers.SizeInt64) {
		batch.take(batch.GetInt64(position))
	}
}

// readMetadata reads and checks the start of a message, and copies it. It reports whether that is the mark that ends a stream.
func readMetadata(copied *bytes.Buffer, from io.Reader) (isEnd bool, _ error) {
	const continuation = 0xFFFFFFFF // which streams from before Arrow 0.15 lack
	length := uint32(continuation)
	for i := 0; i < 2 && length == continuation; i++ {
		if _, err := io.CopyN(copied, from, flatbuffers.SizeUint32); err != nil {
			return false, endedEarly(err)
		}
		length = binary.LittleEndian.Uint32(copied.Bytes()[copied.Len()-flatbuffers.SizeUint32:])
	}
	if length == 0 {
		return true, nil
	} else if length > maxMetadataBytes {
		return false, errCount
	}
	start := copied.Len()
	if _, err := io.CopyN(copied, from, int64(length)); err != nil {
		return false, endedEarly(err)
	}
	checkMessage(copied.Bytes()[start:])
	return false, nil
}

// endedEarly turns io.EOF into an error. That also refuses a stream that lacks only its end mark, which the library
// would accept although any number of batches may be lost.
func endedEarly(err error) error {
	if err == io.EOF { //nolint:errorlint // a wrapped EOF has its own message
		return errors.New("it ends early")
	}
	return err
}

// checkFile checks the footer of the file format, and each message that it lists.
func checkFile(file *io.SectionReader) error {
	const blockSize = 24
	var end [10]byte // the footer's length, and the magic
	if n, err := file.ReadAt(end[:], max(file.Size()-int64(len(end)), 0)); n < len(end) {
		return endedEarly(err)
	}
	length := int64(binary.LittleEndian.Uint32(end[:]))
	if string(end[4:]) != fileMagic || length > min(maxMetadataBytes, file.Size()-int64(len(end))) {
		return errors.New("it has no footer")
	}
	data := make([]byte, length)
	if n, err := file.ReadAt(data, file.Size()-int64(len(end))-length); n < len(data) {
		return endedEarly(err)
	}
	footer := rootOf(data)
	checkSchema(footer.child(footerSchema))
	for _, block := range append(footer.vector(footerDictionaries, blockSize), footer.vector(footerBatches, blockSize)...) {
		if _, err := readMetadata(&bytes.Buffer{}, io.NewSectionReader(file, footer.GetInt64(block), maxMetadataBytes)); err != nil {
			return err
		}
	}
	return nil
}
