package table

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/row"
)

const (
	version    = 1
	indexMagic = "CPTB"
	// indexEndBytes follow the JSON of an index: its checksum, its size and the magic.
	indexEndBytes = 12
)

var littleEndian = binary.LittleEndian

// ErrNoIndex means that a file is not a table of ours, or has lost its end.
var ErrNoIndex = errors.New("the file does not end as a shard does, so it is cut short or another program wrote it; restore it, or give it to a job as --input")

// ErrDamaged is wrapped by the error for any other fault in a file.
var ErrDamaged = errors.New("the shard is damaged")

func damaged(offset int64, cause error) error {
	return fmt.Errorf("byte %d: %w: %w; restore it, or run its job again", offset, ErrDamaged, cause)
}

type index struct {
	Version int         `json:"version"`
	Columns row.Columns `json:"columns"`
	Blocks  []entry     `json:"blocks"`
	// FooterCRC covers all that follows the index.
	FooterCRC uint32 `json:"footer_crc,omitempty"`
}

// An entry describes a block.
type entry struct {
	Bytes     int64  `json:"bytes"`
	CRC       uint32 `json:"crc"`
	Documents int64  `json:"documents"`
	Tokens    int64  `json:"tokens,omitempty"`
	TextBytes int64  `json:"text_bytes"`
	// Chunks lie end to end from the start of the block, and the corrections after them.
	Chunks      []chunk `json:"chunks"`
	Corrections chunk   `json:"corrections,omitzero"`
}

// A chunk is one compressed part of a block: all its lines, or one column of Parquet with its page's header.
type chunk struct {
	Bytes  int64 `json:"bytes"`
	Plain  int64 `json:"plain"`            // its size without compression
	Values int64 `json:"values,omitempty"` // as Parquet counts them
}

func (t *Table) appendIndex(dst, footer []byte) []byte {
	x := index{Version: version, Columns: t.columns, Blocks: make([]entry, len(t.blocks)), FooterCRC: crc32.ChecksumIEEE(footer)}
	for i, b := range t.blocks {
		x.Blocks[i] = b.entry
	}
	encoded, _ := json.Marshal(x) // it has only numbers and booleans
	size := len(encoded)
	encoded = littleEndian.AppendUint32(encoded, crc32.ChecksumIEEE(encoded))
	encoded = littleEndian.AppendUint32(encoded, uint32(size))
	return appendSkippable(dst, append(encoded, indexMagic...))
}

// Open reads the index of a file, which must last as long as the table is used.
func Open(kind Kind, file *io.SectionReader) (*Table, error) {
	offset, footerStart := int64(0), file.Size()
	if kind == Parquet {
		end, err := readEnding(file, file.Size(), 8, parquetMagic)
		if err != nil {
			return nil, err
		}
		offset = int64(len(parquetMagic))
		footerStart -= 8 + int64(littleEndian.Uint32(end))
	}
	x, indexStart, err := readIndex(file, footerStart)
	if err != nil {
		return nil, err
	}
	footer, err := readRange(nil, file, footerStart, file.Size()-footerStart)
	if err != nil {
		return nil, err
	} else if crc32.ChecksumIEEE(footer) != x.FooterCRC {
		return nil, damaged(footerStart, errors.New("the footer's checksum is wrong"))
	}
	t := &Table{kind: kind, columns: x.Columns}
	for _, e := range x.Blocks {
		if !e.fits(indexStart-offset) || len(e.Chunks) != kind.chunksPerBlock(x.Columns) {
			return nil, damaged(offset, errors.New("a block does not fit the file"))
		}
		t.blocks = append(t.blocks, block{e, file, offset})
		offset += e.Bytes
	}
	if offset != indexStart {
		return nil, damaged(offset, errors.New("the blocks do not fill the file, as when shards are joined by cat and not by merge"))
	}
	return t, kind.checkStart(file)
}

func (k Kind) chunksPerBlock(c row.Columns) int {
	if k == Parquet {
		return len(leavesOf(c))
	}
	return 1
}

// checkStart checks the only bytes that no checksum covers.
func (k Kind) checkStart(file *io.SectionReader) error {
	if k != Parquet {
		return nil
	}
	start, err := readRange(nil, file, 0, int64(len(parquetMagic)))
	if err == nil && string(start) != parquetMagic {
		return damaged(0, errors.New("it does not start as Parquet does"))
	}
	return err
}

// readIndex reads the index that ends at an offset, and returns where its frame starts.
func readIndex(file *io.SectionReader, end int64) (x index, start int64, err error) {
	ending, err := readEnding(file, end, indexEndBytes, indexMagic)
	if err != nil {
		return x, 0, err
	}
	crc, size := littleEndian.Uint32(ending), int64(littleEndian.Uint32(ending[4:]))
	if start = end - indexEndBytes - size - skippableHeaderBytes; start < 0 {
		return x, 0, damaged(end-indexEndBytes, errors.New("the index is larger than the file"))
	}
	frame, err := readRange(nil, file, start, end-start)
	if err != nil {
		return x, 0, err
	}
	content, ok := cutSkippable(frame)
	if !ok || crc32.ChecksumIEEE(content[:size]) != crc {
		return x, 0, damaged(start, errors.New("the index's checksum is wrong"))
	}
	err = json.Unmarshal(content[:size], &x)
	hasUnknownAttrs := x.Columns.Attrs&^document.AllAttrs != 0
	hasAttrsWithoutTokens := x.Columns.Attrs != 0 && !x.Columns.Tokens
	switch {
	case x.Version > version:
		return x, 0, fmt.Errorf("the shard has version %d of its format, and this program reads up to %d; upgrade it", x.Version, version)
	case err != nil || x.Version != version || hasUnknownAttrs || hasAttrsWithoutTokens:
		return x, 0, damaged(start, errors.New("the index is not valid"))
	}
	return x, start, nil
}

// readEnding returns so many bytes before an offset, which must end with a magic.
func readEnding(file *io.SectionReader, end, size int64, magic string) ([]byte, error) {
	if end < size {
		return nil, ErrNoIndex
	}
	ending, err := readRange(nil, file, end-size, size)
	if err == nil && string(ending[len(ending)-len(magic):]) != magic {
		return nil, ErrNoIndex
	}
	return ending, err
}

// fits reports whether the block takes at most so many bytes, and its chunks fill it.
func (e entry) fits(room int64) bool {
	left := e.Bytes
	for _, c := range append([]chunk{e.Corrections}, e.Chunks...) {
		if c.Bytes < 0 || c.Bytes > left || c.Plain < 0 {
			return false
		}
		left -= c.Bytes
	}
	// Each row takes at least a byte of the first chunk.
	hasRoomForRows := len(e.Chunks) > 0 && e.Documents <= min(e.Chunks[0].Plain, 1<<31)
	return left == 0 && e.Bytes <= room && e.Documents > 0 && hasRoomForRows && e.Tokens >= 0 && e.TextBytes >= 0
}

// readRange reads part of a file, into the buffer if that has room.
func readRange(buffer []byte, file io.ReaderAt, offset, size int64) ([]byte, error) {
	if int64(cap(buffer)) < size {
		buffer = make([]byte, size)
	}
	_, err := io.ReadFull(io.NewSectionReader(file, offset, size), buffer[:size])
	return buffer[:size], err
}
