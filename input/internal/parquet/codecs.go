package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/klauspost/compress/snappy"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

var errPageSize = errors.New("a page does not decompress to the size in its header")

// decompress fills dst, which has the size that the page's header gives.
func decompress(codec format.CompressionCodec, dst, src []byte) error {
	switch codec {
	case format.Lz4: // most writers put Hadoop's frames around the blocks, and early versions of Arrow did not
		if decompressHadoopLZ4(dst, src) {
			return nil
		}
		return decompressLZ4(dst, src)
	case format.Lz4Raw: // on damaged data, the library's codec doubles its buffer without end
		return decompressLZ4(dst, src)
	case format.Snappy:
		if size, err := snappy.DecodedLen(src); err != nil || size != len(dst) {
			return errPageSize
		}
	case format.Gzip, format.Brotli, format.Zstd:
	case format.LZO:
		return errFeature("LZO compression")
	default:
		return errFeature(fmt.Sprintf("a newer compression (number %d)", codec))
	}
	plain, err := parquet.LookupCompressionCodec(codec).Decode(dst[:0], src)
	if err != nil {
		return fmt.Errorf("a page cannot be decompressed: %s", err.Error()) // not wrapped, since an EOF here is not the column's end
	} else if len(plain) != len(dst) {
		return errPageSize
	}
	if len(dst) > 0 && &plain[0] != &dst[0] {
		copy(dst, plain)
	}
	return nil
}

func decompressLZ4(dst, src []byte) error {
	if size, err := lz4.UncompressBlock(src, dst); err != nil || size != len(dst) {
		return errPageSize
	}
	return nil
}

// decompressHadoopLZ4 reports whether src is frames that fill dst. A frame is a plain size, and blocks
// that add up to it, each after its own size. Sizes have four bytes, and are big-endian.
func decompressHadoopLZ4(dst, src []byte) bool {
	nextSize := func() int {
		if len(src) < 4 {
			return -1
		}
		size := binary.BigEndian.Uint32(src)
		src = src[4:]
		return int(size)
	}
	for len(src) > 0 {
		frame := nextSize()
		if frame < 0 || frame > len(dst) {
			return false
		}
		for frame > 0 {
			block := nextSize()
			if block < 0 || block > len(src) {
				return false
			}
			size, err := lz4.UncompressBlock(src[:block], dst[:frame:frame])
			if err != nil {
				return false
			}
			src, dst, frame = src[block:], dst[size:], frame-size
		}
	}
	return len(dst) == 0
}
