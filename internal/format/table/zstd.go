package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const (
	windowSize = 1 << 21
	// maxTrustedSize is the most that is allocated because an index says so. Beyond that, buffers grow as data comes.
	maxTrustedSize = 4 << 20

	skippableMagic       = "\x50\x2A\x4D\x18"
	skippableHeaderBytes = 8
)

// Each goroutine takes a coder of its own. The options are valid, so making one cannot fail.
var (
	encoders = sync.Pool{New: func() any {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(windowSize), zstd.WithZeroFrames(true))
		return encoder
	}}
	decoders = sync.Pool{New: func() any {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(windowSize))
		return decoder
	}}
)

// compress appends one frame.
func compress(dst, plain []byte) []byte {
	encoder := encoders.Get().(*zstd.Encoder)
	defer encoders.Put(encoder)
	return encoder.EncodeAll(plain, dst)
}

// decompress returns the content of a frame, which must have the given size.
func decompress(frame []byte, size int64) ([]byte, error) {
	decoder := decoders.Get().(*zstd.Decoder)
	defer decoders.Put(decoder)
	plain := bytes.NewBuffer(make([]byte, 0, min(size, maxTrustedSize)+bytes.MinRead))
	err := decoder.Reset(bytes.NewReader(frame))
	if err == nil {
		_, err = plain.ReadFrom(io.LimitReader(decoder, size+1))
	}
	if err != nil {
		return nil, fmt.Errorf("a block cannot be decompressed (%s)", err.Error()) // not wrapped, since an EOF here is not the file's
	} else if int64(plain.Len()) != size {
		return nil, errors.New("a block does not decompress to the size that the index gives")
	}
	return plain.Bytes(), nil
}

// appendSkippable appends a frame that a reader of zstd passes over.
func appendSkippable(dst, content []byte) []byte {
	return append(littleEndian.AppendUint32(append(dst, skippableMagic...), uint32(len(content))), content...)
}

// cutSkippable returns the content of exactly one skippable frame.
func cutSkippable(frame []byte) (content []byte, ok bool) {
	if len(frame) < skippableHeaderBytes || string(frame[:4]) != skippableMagic {
		return nil, false
	}
	content = frame[skippableHeaderBytes:]
	return content, int64(littleEndian.Uint32(frame[4:])) == int64(len(content))
}
