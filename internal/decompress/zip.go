package decompress

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/klauspost/compress/zip"
	"github.com/ulikunitz/xz/lzma"
)

// The methods of zip that its library lacks and this package has.
const (
	zipBzip2   = 12
	zipLZMA    = 14
	zipOldZstd = 20
	zipZstd    = 93
	zipXZ      = 95
)

// The flags of a member.
const (
	zipEncrypted      = 1
	zipLZMAHasEndMark = 2
)

var unreadZipMethods = map[uint16]string{1: "Shrink", 2: "Reduce", 3: "Reduce", 4: "Reduce", 5: "Reduce", 6: "Implode", 9: "Deflate64", 98: "PPMd"}

// A ZipFeatureError names the feature for which a sound member of a zip archive cannot be read.
type ZipFeatureError string

func (e ZipFeatureError) Error() string {
	return "it is " + string(e) + ", which cannot be read here; unpack the archive first"
}

// OpenZipMember opens a member of an archive. It must not be called for two members of one archive at once.
func OpenZipMember(archive *zip.Reader, member *zip.File) (io.ReadCloser, error) {
	switch method := member.Method; {
	case member.Flags&zipEncrypted != 0:
		return nil, ZipFeatureError("encrypted with a password")
	case method == zip.Store || method == zip.Deflate:
	case method == zipBzip2 || method == zipLZMA || method == zipOldZstd || method == zipZstd || method == zipXZ:
		archive.RegisterDecompressor(method, func(stored io.Reader) io.ReadCloser {
			plain, err := openZipMethod(member, stored)
			if err != nil {
				plain = &Reader{err: err} // the library expects no error before the first read
			}
			return zipMember{plain}
		})
	case unreadZipMethods[method] != "":
		return nil, ZipFeatureError("compressed with " + unreadZipMethods[method])
	default:
		return nil, ZipFeatureError(fmt.Sprintf("compressed with zip's method %d", method))
	}
	return member.Open()
}

// openZipMethod decompresses a member. Every method but LZMA stores just what a file of that compression would hold.
func openZipMethod(member *zip.File, stored io.Reader) (*Reader, error) {
	if member.Method != zipLZMA {
		return NewReader(bufio.NewReader(stored))
	}
	// Zip has four bytes of its own before the settings, and lacks the size that follows them in a file.
	var start [9]byte
	if _, err := io.ReadFull(stored, start[:]); err != nil {
		return nil, io.ErrUnexpectedEOF
	}
	size := member.UncompressedSize64
	if member.Flags&zipLZMAHasEndMark != 0 {
		size = 1<<64 - 1 // unknown
	}
	header := binary.LittleEndian.AppendUint64(append(make([]byte, 0, lzma.HeaderLen), start[4:]...), size)
	return newReader(bufio.NewReader(io.MultiReader(bytes.NewReader(header), stored)), lzmaCodec)
}

// A zipMember is a [Reader] as an [io.ReadCloser].
type zipMember struct{ *Reader }

func (m zipMember) Close() error {
	m.Reader.Close()
	return nil
}
