package decompress

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"io"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz/lzma"
)

// maxWindow admits files made with zstd --long=31.
const maxWindow = 1 << 31

// A codec is one kind of compression.
type codec struct {
	name   string
	starts func(head []byte) bool
	// open returns a decoder that ends at any padding, or sooner, and leaves the source there.
	// It may reuse the last one that it returned, which is nil at first.
	open func(source *bufio.Reader, last io.Reader) (io.Reader, error)
}

// codecs are those that can be recognized by content.
var codecs = []*codec{
	{"gzip", hasMagic(gzipMagic), openGzip},
	{"zstd", isZstd, openZstd},
	{"bzip2", isBzip2, openBzip2},
	{"xz", hasMagic("\xFD7zX"), openXZ},
	{"LZ4", hasMagic("\x04\x22\x4D\x18"), openLZ4},
	{"LZ4", hasMagic("\x02\x21\x4C\x18"), openLZ4}, // the legacy frame
	{"Snappy", hasMagic("\xFF\x06\x00\x00"), openSnappy},
	lzmaCodec,
}

var (
	lzmaCodec   = &codec{"LZMA", isLZMA, openLZMA}
	brotliCodec = &codec{name: "Brotli", open: openBrotli}
	zlibCodec   = &codec{name: "zlib", open: openZlib}
)

func hasMagic(magic string) func([]byte) bool {
	return func(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }
}

// isZstd also accepts a skippable frame, which pzstd writes first.
func isZstd(head []byte) bool {
	return len(head) >= 4 && (string(head[:4]) == "\x28\xB5\x2F\xFD" || head[0]&0xF0 == 0x50 && string(head[1:4]) == "\x2A\x4D\x18")
}

// isBzip2 looks past the three letters, with which a text may start, to the mark of a block or of the end.
func isBzip2(head []byte) bool {
	if len(head) < 4 || string(head[:3]) != "BZh" || head[3] < '1' || head[3] > '9' {
		return false
	}
	mark := string(head[4:min(len(head), 10)])
	return strings.HasPrefix("1AY&SY", mark) || strings.HasPrefix("\x17\x72\x45\x38\x50\x90", mark)
}

// isLZMA goes by the usual settings and plausible sizes, since the format has no magic number.
func isLZMA(head []byte) bool {
	const usualSettings = 0x5D
	return len(head) >= lzma.HeaderLen && head[0] == usualSettings && lzma.ValidHeader(head[:lzma.HeaderLen])
}

const gzipMagic = "\x1F\x8B"

// openGzip reuses its decoder, since a file may have a member for each record.
func openGzip(source *bufio.Reader, last io.Reader) (io.Reader, error) {
	// The library would call a few other bytes after a member a cut, since they are shorter than a header.
	if head, _ := source.Peek(len(gzipMagic)); !strings.HasPrefix(gzipMagic, string(head)) {
		return nil, gzip.ErrHeader
	}
	decoder, _ := last.(*gzip.Reader)
	if decoder == nil {
		decoder = &gzip.Reader{}
	}
	err := decoder.Reset(source)
	decoder.Multistream(false)
	return decoder, err
}

type zstdReader struct {
	paddedDecoder
	decoder *zstd.Decoder
}

func openZstd(source *bufio.Reader, last io.Reader) (io.Reader, error) {
	if last, found := last.(*zstdReader); found {
		return last, last.decoder.Reset(last.source)
	}
	watched := &watchedSource{source: source}
	decoder, err := zstd.NewReader(watched, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(maxWindow))
	return &zstdReader{paddedDecoder{decoder, watched, zstd.ErrMagicMismatch, 4}, decoder}, err
}

// errAfterBzip2 is what the library says of bytes that follow a stream and do not start another.
const errAfterBzip2 = bzip2.StructuralError("bad magic value in continuation file")

func openBzip2(source *bufio.Reader, _ io.Reader) (io.Reader, error) {
	watched := &watchedSource{source: source}
	return paddedDecoder{bzip2.NewReader(watched), watched, errAfterBzip2, 2}, nil
}

func openLZ4(source *bufio.Reader, _ io.Reader) (io.Reader, error) {
	watched := &watchedSource{source: source}
	return paddedDecoder{lz4.NewReader(watched), watched, lz4.ErrInvalidFrame, 4}, nil
}

func openXZ(source *bufio.Reader, _ io.Reader) (io.Reader, error) {
	return xz.NewReader(&xzPadder{source: source}, maxWindow)
}

func openLZMA(source *bufio.Reader, _ io.Reader) (io.Reader, error) {
	watched := &watchedSource{source: source}
	decoder, err := lzma.NewReader(watched)
	return cutDetector{decoder, watched}, watched.asCut(err)
}

func openSnappy(source *bufio.Reader, _ io.Reader) (io.Reader, error) {
	watched := &watchedSource{source: source}
	return cutDetector{snappy.NewReader(watched), watched}, nil
}

func openBrotli(source *bufio.Reader, _ io.Reader) (io.Reader, error) {
	return brotli.NewReader(source), nil
}

func openZlib(source *bufio.Reader, _ io.Reader) (io.Reader, error) { return zlib.NewReader(source) }
