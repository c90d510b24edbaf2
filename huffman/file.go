package huffman

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"

	"github.com/corpuspack/corpuspack/document"
)

const (
	// Magic is how a pack file starts.
	Magic = "CPAK"
	// MaxFileBytes is the size of the largest pack file.
	MaxFileBytes = math.MaxUint32

	headerSize, checksumSize = 56, 4
	endSize, idEntrySize     = 4, 6
)

// A header starts a pack file. Its numbers are little-endian.
type header struct {
	Magic             [4]byte
	Version, Flags    uint16
	Codebook          Fingerprint
	Tokens, TextBytes uint64
	Documents         uint32
	IndexOffset       uint32
	IndexCRC, CRC     uint32
}

const (
	// attrFlags say how the pack's attributes differ from a tokenizer's.
	attrFlags = uint16(document.AllAttrs)
	// codebookFlag says that the codebook follows the indexes.
	codebookFlag = 1 << 15
)

func (h *header) attrs() document.AttrSet {
	return document.AttrSet(h.Flags&attrFlags) ^ document.TokenizerAttrs
}

// A File is a pack file. It may be shared between goroutines.
type File struct {
	h    header
	size int
	// It is either in memory, or mapped into it, or else read as it is needed.
	data   []byte
	source io.ReaderAt

	index, ends, ids []byte // ends and ids are the two parts of index
	codebook         []byte
}

// Load checks a pack's header and indexes, and reads none of its records. The
// file keeps data, which must not change. The error is a [*DamageError].
func Load(data []byte) (*File, error) { return (&File{data: data, size: len(data)}).load() }

// Open is [Load] for a file that is not in memory, such as a remote one. It reads the header and the indexes.
// Later it makes one read for each document that is asked for, or for about each megabyte of a sequence,
// so the source must last as long as the file is used.
func Open(source io.ReaderAt, size int64) (*File, error) {
	return (&File{source: source, size: int(size)}).load()
}

func (f *File) read(start, end int) ([]byte, error) {
	if f.source == nil {
		return f.data[start:end], nil
	}
	part := make([]byte, end-start)
	_, err := io.ReadFull(io.NewSectionReader(f.source, int64(start), int64(len(part))), part)
	return part, err
}

func (f *File) load() (*File, error) {
	head, err := f.read(0, min(headerSize, f.size))
	if err = cmp.Or(err, checkStart(head, Magic, "pack")); err != nil {
		return nil, err
	}
	if _, err := binary.Decode(head, binary.LittleEndian, &f.h); err != nil {
		return nil, cutShort(0, f.size, "the pack is cut short")
	}
	if f.h.CRC != crc32.Checksum(head[:headerSize-checksumSize], castagnoli) || f.h.IndexOffset < headerSize {
		return nil, damage(0, headerSize, "the pack's header does not match its checksum")
	}
	size := int64(f.h.IndexOffset) + int64(f.h.Documents)*(endSize+idEntrySize)
	switch {
	case f.h.Flags&^(attrFlags|codebookFlag) != 0:
		return nil, damage(6, 8, "the pack has flags that this build does not know, so it needs a newer corpuspack")
	case size > int64(f.size):
		return nil, cutShort(f.size, int(size), "the pack is cut short")
	case size < int64(f.size) && f.h.Flags&codebookFlag == 0:
		return nil, damage(int(size), f.size, "more follows the pack")
	}
	tail, err := f.read(int(f.h.IndexOffset), f.size)
	if err != nil {
		return nil, err
	}
	f.index = tail[:size-int64(f.h.IndexOffset)]
	if f.h.Flags&codebookFlag != 0 {
		f.codebook = tail[len(f.index):]
		if FingerprintOf(f.codebook) != f.h.Codebook {
			return nil, cutShort(int(size), f.size, "the codebook in the pack is cut short or damaged, or more follows it")
		}
	}
	f.ends = f.index[:f.Len()*endSize]
	f.ids = f.index[f.Len()*endSize:]
	if f.h.IndexCRC != crc32.Checksum(f.index, castagnoli) {
		return nil, damage(int(f.h.IndexOffset), f.size, "the pack's index does not match its checksum")
	}
	return f, nil
}

// Len returns the number of documents.
func (f *File) Len() int { return int(f.h.Documents) }

// Tokens returns the number of tokens.
func (f *File) Tokens() int64 { return int64(f.h.Tokens) }

// TextBytes returns the total length of the documents' texts.
func (f *File) TextBytes() int64 { return int64(f.h.TextBytes) }

// Fingerprint returns that of the codebook under which the file was packed.
func (f *File) Fingerprint() Fingerprint { return f.h.Codebook }

// Codebook returns the codebook file that the pack carries, or nil if it needs one from elsewhere.
// The bytes are the file's own, and must not be changed.
func (f *File) Codebook() []byte { return f.codebook }

// Attrs returns the attributes that the documents were packed with.
func (f *File) Attrs() document.AttrSet { return f.h.attrs() }

// bounds returns where record n lies, with its checksum.
func (f *File) bounds(n int) (start, end int) {
	start = headerSize
	if n > 0 {
		start = int(binary.LittleEndian.Uint32(f.ends[(n-1)*endSize:]))
	}
	return start, int(binary.LittleEndian.Uint32(f.ends[n*endSize:]))
}

func (f *File) badIndex(format string, args ...any) error {
	return damage(int(f.h.IndexOffset), f.size, "the pack's index "+format, args...)
}

func (f *File) checkedBounds(n int) (start, end int, err error) {
	start, end = f.bounds(n)
	if start < headerSize || end-checksumSize <= start || end > int(f.h.IndexOffset) {
		err = f.badIndex("puts document %d outside the records", n)
	}
	return start, end, err
}

// checkRecord takes record n as it is stored from start on, and returns it without its checksum.
func checkRecord(stored []byte, start, n int) ([]byte, error) {
	end := len(stored) - checksumSize
	if crc32.Checksum(stored[:end], castagnoli) != binary.LittleEndian.Uint32(stored[end:]) {
		return nil, damage(start, start+len(stored), "document %d does not match its checksum", n)
	}
	return stored[:end], nil
}
