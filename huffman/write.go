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
	b.ends, b.hashes = append(b.ends, end), append(b.hashes, idHash(doc.ID()))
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

// finish completes a file that has its records, after room for the header.
func (b *fileBuilder) finish(file []byte) ([]byte, error) {
	if size := int64(len(file)) + int64(len(b.ends))*(endSize+idEntrySize); size > MaxFileBytes {
		return nil, fmt.Errorf("%d documents need %d bytes, and %w; take fewer at once", len(b.ends), size, ErrTooLarge)
	}
	b.Magic, b.Version = [4]byte([]byte(Magic)), packVersion
	b.Documents, b.IndexOffset = uint32(len(b.ends)), uint32(len(file))
	file = b.appendIndex(file)
	b.IndexCRC = crc32.Checksum(file[b.IndexOffset:], castagnoli)
	_, err := binary.Encode(file, binary.LittleEndian, &b.header)
	binary.LittleEndian.PutUint32(file[headerSize-checksumSize:], crc32.Checksum(file[:headerSize-checksumSize], castagnoli))
	return file, err
}

// PackBatch returns a pack file of a tokenized batch.
func (p *Packer) PackBatch(batch *document.Batch) ([]byte, error) {
	e, err := p.encoder().forBatch(batch)
	if err != nil {
		return nil, err
	}
	b := fileBuilder{header: header{Codebook: p.fingerprint}}
	file := make([]byte, headerSize, headerSize+batch.TextBytes()/3)
	for n := range batch.Len() {
		start := len(file)
		file = e.appendRecord(file, n)
		file = binary.LittleEndian.AppendUint32(file, crc32.Checksum(file[start:], castagnoli))
		b.note(len(file), batch.Doc(n))
	}
	return b.finish(file)
}

// MergeBytes returns a pack file of the documents of the given ones, in argument
// order. Records are copied with their checksums, and need no codebook.
func MergeBytes(packs ...[]byte) ([]byte, error) {
	if len(packs) == 0 {
		return nil, errors.New("there are no packs to merge; give at least one")
	}
	var size int64
	files := make([]*File, len(packs))
	for i, pack := range packs {
		var err error
		if files[i], err = Load(pack); err != nil {
			return nil, fmt.Errorf("pack %d: %w", i+1, err)
		}
		if first, this := files[0].h.Codebook, files[i].h.Codebook; this != first {
			return nil, fmt.Errorf("pack 1 has the codebook %v, and pack %d has %v; pack them again under one codebook", first, i+1, this)
		}
		size += int64(len(pack) - headerSize)
	}
	if size += headerSize; size > MaxFileBytes {
		return nil, fmt.Errorf("%d packs need %d bytes, and %w; merge fewer at once", len(packs), size, ErrTooLarge)
	}

	b := fileBuilder{header: header{Codebook: files[0].h.Codebook}}
	merged := make([]byte, headerSize, size+8-idEntrySize)
	for i, f := range files {
		first := len(b.ends)
		b.hashes = append(b.hashes, make([]uint64, f.Len())...)
		for entry := range f.Len() {
			_, end := f.bounds(entry)
			hash, n := f.idAt(entry)
			if n >= f.Len() {
				return nil, fmt.Errorf("pack %d: %w", i+1, f.badIndex("names a document that is not there"))
			}
			b.ends, b.hashes[first+n] = append(b.ends, len(merged)+end-headerSize), hash
		}
		merged = append(merged, f.data[headerSize:f.h.IndexOffset]...)
		b.Tokens, b.TextBytes = b.Tokens+f.h.Tokens, b.TextBytes+f.h.TextBytes
	}
	return b.finish(merged)
}
