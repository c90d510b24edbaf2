package huffman

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/corpuspack/corpuspack/document"
)

// ErrTooLarge means that the documents do not fit in one pack.
var ErrTooLarge = errors.New("a pack must stay under 4 GiB")

// A fileBuilder gathers what goes around a pack's records.
type fileBuilder struct {
	header
	ends   []int
	hashes []uint64
}

func (b *fileBuilder) note(end int, doc document.Doc) {
	b.ends = append(b.ends, end)
	b.hashes = append(b.hashes, idHash(doc.ID()))
	b.Tokens += uint64(doc.Len())
	b.TextBytes += uint64(len(doc.Text()))
}

func (b *fileBuilder) appendIndex(dst []byte) []byte {
	entries := make([]uint64, len(b.ends))
	for n, end := range b.ends {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(end))
		entries[n] = idEntry(b.hashes[n], n, len(b.ends))
	}
	slices.Sort(entries)
	for _, entry := range entries {
		dst = binary.LittleEndian.AppendUint64(dst, entry)[:len(dst)+idEntrySize]
	}
	return dst
}

// finish returns what goes before and after the records, given where those end and the size of the file.
func (b *fileBuilder) finish(recordsEnd, size int64) (header, index []byte, err error) {
	if size > MaxFileBytes {
		return nil, nil, fmt.Errorf("%d documents need %d bytes, and %w; take fewer at once", len(b.ends), size, ErrTooLarge)
	}
	b.Magic = [4]byte([]byte(Magic))
	b.Documents = uint32(len(b.ends))
	b.IndexOffset = uint32(recordsEnd)
	index = b.appendIndex(nil)
	b.IndexCRC = crc32.Checksum(index, castagnoli)
	header, _ = binary.Append(nil, binary.LittleEndian, &b.header) // it has a fixed size
	binary.LittleEndian.PutUint32(header[headerSize-checksumSize:], crc32.Checksum(header[:headerSize-checksumSize], castagnoli))
	return header, index, nil
}

// PackBatch returns a pack file of a tokenized batch, without the codebook. The caller owns the bytes.
func (p *Packer) PackBatch(batch *document.Batch) ([]byte, error) {
	e, err := p.encoder().forBatch(batch)
	if err != nil {
		return nil, err
	}
	defer e.release()
	b := fileBuilder{header: header{Version: p.version, Codebook: p.fingerprint, Flags: uint16(batch.Tokens().Attrs() ^ document.TokenizerAttrs)}}
	file := make([]byte, headerSize, headerSize+batch.TextBytes()/3)
	for n := range batch.Len() {
		start := len(file)
		file = e.appendRecord(file, n)
		file = binary.LittleEndian.AppendUint32(file, crc32.Checksum(file[start:], castagnoli))
		b.note(len(file), batch.Doc(n))
	}
	header, index, err := b.finish(int64(len(file)), int64(len(file)+batch.Len()*(endSize+idEntrySize)))
	if err != nil {
		return nil, err
	}
	copy(file, header)
	return append(file, index...), nil
}
