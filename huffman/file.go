package huffman

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"math"
	"slices"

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

	index, ends, ids []byte // the first is the other two
	codebook         []byte
}

// Load checks a pack's header and indexes, and reads none of its records. The
// file keeps data, which must not change. The error is a [*DamageError].
func Load(data []byte) (*File, error) { return (&File{data: data, size: len(data)}).load() }

// Open is [Load] for a file that is far away. It reads the header and the indexes, and
// after that once for each document, so the source must last as long as the file is used.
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

// record returns record n, if it is whole and the packer is the one for it.
func (f *File) record(p *Packer, n int) ([]byte, error) {
	if p.fingerprint != f.h.Codebook {
		return nil, fmt.Errorf("the pack was made with the codebook %v, not %v; use the codebook that was written with it", f.h.Codebook, p.fingerprint)
	}
	if p.version != f.h.Version {
		return nil, damage(4, 6, "the pack has version %d, and its codebook version %d", f.h.Version, p.version)
	}
	if n < 0 || n >= f.Len() {
		return nil, fmt.Errorf("there is no document %d among the pack's %d, which count from 0", n, f.Len())
	}
	start, end, err := f.checkedBounds(n)
	if err != nil {
		return nil, err
	}
	record, err := f.read(start, end)
	if err != nil {
		return nil, err
	}
	return checkRecord(record, start, n)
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

func (f *File) readInto(b *Buffer, p *Packer, n int) error {
	record, err := f.record(p, n)
	if err != nil {
		return err
	}
	if err = p.unpack(b, record, int(min(f.h.TextBytes, maxDocumentBytes))); errors.Is(err, errBadRecord) {
		start, end := f.bounds(n)
		return damage(start, end, "document %d: %v", n, err)
	}
	if b.omitNorms = true; b.detail == Everything {
		b.declared, b.omitNorms = f.Attrs(), !f.Attrs().Has(document.Norm)
	}
	return err
}

// Get returns document n, counted from 0. It shares no memory with the file.
func (f *File) Get(p *Packer, n int) (document.Doc, error) { return f.GetDetail(p, n, Everything) }

// GetDetail is [File.Get] for a caller that may need less.
func (f *File) GetDetail(p *Packer, n int, detail Detail) (document.Doc, error) {
	b := p.buffer(detail)
	defer p.buffers.Put(b)
	if err := f.readInto(b, p, n); err != nil {
		return document.Doc{}, err
	}
	return b.Batch().Doc(0), nil
}

// Batches yields all the documents, in order, in batches that share no memory with the file.
// An error ends the sequence.
func (f *File) Batches(p *Packer) iter.Seq2[*document.Batch, error] {
	return f.batches(p, 0, f.Len(), Everything)
}

// Parts is [File.Batches] in consecutive sequences, which can be read in parallel, for a caller that may need less.
func (f *File) Parts(p *Packer, detail Detail) (parts []iter.Seq2[*document.Batch, error]) {
	const partBytes = document.BatchBytes / 6 // of records, which most often make one batch
	for first, n := 0, 0; n < f.Len(); n++ {
		start, _ := f.bounds(first)
		if _, end := f.bounds(n); end-start >= partBytes || n == f.Len()-1 {
			parts, first = append(parts, f.batches(p, first, n+1, detail)), n+1
		}
	}
	return parts
}

func (f *File) batches(p *Packer, first, end int, detail Detail) iter.Seq2[*document.Batch, error] {
	return func(yield func(*document.Batch, error) bool) {
		b := p.buffer(detail)
		defer p.buffers.Put(b)
		for n := first; n < end; n++ {
			if err := f.readInto(b, p, n); err != nil {
				yield(nil, err)
				return
			}
			if b.batch.Len() == 1 && detail != WordsOnly {
				b.batch.Grow(f.likelyText(n+1, end))
			}
			if (b.isFull() || n == end-1) && !yield(b.Batch(), nil) {
				return
			}
		}
	}
}

// likelyText estimates how much of the text of some documents will go into one batch.
func (f *File) likelyText(first, end int) int {
	_, from := f.bounds(first - 1)
	_, to := f.bounds(end - 1)
	const margin = 1.2
	return int(min(margin*float64(max(to-from, 0))*float64(f.h.TextBytes)/float64(f.h.IndexOffset), margin*document.BatchBytes))
}

// Verify decodes every document, and checks that the header and the indexes are true of them.
func (f *File) Verify(p *Packer) error {
	var rebuilt fileBuilder
	for batch, err := range f.Batches(p) {
		if err != nil {
			return err
		}
		for doc := range batch.Docs() {
			_, end := f.bounds(len(rebuilt.ends))
			rebuilt.note(end, doc)
		}
	}
	if rebuilt.Tokens != f.h.Tokens || rebuilt.TextBytes != f.h.TextBytes {
		return damage(0, headerSize, "the pack's header counts %d tokens in %d bytes, and its documents have %d in %d", f.h.Tokens, f.h.TextBytes, rebuilt.Tokens, rebuilt.TextBytes)
	}
	if !slices.Equal(rebuilt.appendIndex(nil), f.index) {
		return f.badIndex("is not that of its documents")
	}
	return nil
}
