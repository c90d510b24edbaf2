package shuffle

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/spill"
)

type keyedDoc struct {
	key uint64
	document.Doc
}

// A bucketWriter divides documents among buckets, and encodes each bucket as a section. Metadata and
// cats can be many times their stored size, so beyond a limit it moves what it holds to a temporary file.
type bucketWriter struct {
	buckets         []bucket
	held, heldLimit int64 // of data, as [document.DataSize] counts it
	spilled         spill.Buffer
}

type bucket struct {
	dataSize int64
	chunks   []*io.SectionReader
	// The documents that are not yet in a chunk.
	keys    []uint64
	builder *document.Builder
}

func (w *bucketWriter) add(number int, doc keyedDoc) error {
	b := &w.buckets[number]
	if b.builder == nil {
		b.builder = document.NewBuilder()
	}
	b.builder.AddDoc(doc.Doc)
	b.keys = append(b.keys, doc.key)
	size := int64(doc.DataSize())
	b.dataSize += size
	if w.held += size; w.held <= w.heldLimit {
		return nil
	}
	return w.encodeHeld(func(chunk []byte) (*io.SectionReader, error) {
		start := w.spilled.Size()
		if _, err := w.spilled.Write(chunk); err != nil {
			return nil, err
		}
		return w.spilled.Section(start, w.spilled.Size())
	})
}

// finish encodes the documents that are still held. The sections can then be read, until the writer is closed.
func (w *bucketWriter) finish() error {
	return w.encodeHeld(func(chunk []byte) (*io.SectionReader, error) {
		return io.NewSectionReader(bytes.NewReader(chunk), 0, int64(len(chunk))), nil
	})
}

func (w *bucketWriter) encodeHeld(store func(chunk []byte) (*io.SectionReader, error)) error {
	w.held = 0
	for i := range w.buckets {
		b := &w.buckets[i]
		if b.builder == nil {
			continue
		}
		batch, err := b.builder.Batch().MarshalBinary()
		if err != nil {
			return err
		}
		numbers := append([]uint64{uint64(len(b.keys)), uint64(len(batch))}, b.keys...)
		header, _ := binary.Append(nil, binary.LittleEndian, numbers) // numbers have a size
		chunk, err := store(slices.Concat(header, batch))
		if err != nil {
			return err
		}
		b.chunks = append(b.chunks, chunk)
		b.keys, b.builder = nil, nil
	}
	return nil
}

func (w *bucketWriter) close() { w.spilled.Close() }

// section returns the bucket's chunks, to be read once, and their size.
func (b *bucket) section() (_ io.Reader, size int64) {
	var chunks []io.Reader
	for _, chunk := range b.chunks {
		chunks = append(chunks, io.NewSectionReader(chunk, 0, chunk.Size()))
		size += chunk.Size()
	}
	return io.MultiReader(chunks...), size
}

var errDamaged = errors.New("this file of the shuffle is damaged; run the job again")

// decodeSection yields the documents of a section, and reads one chunk at a time. An error ends the sequence.
func decodeSection(section io.Reader, size int64) iter.Seq2[keyedDoc, error] {
	return func(yield func(keyedDoc, error) bool) {
		for rest := (&io.LimitedReader{R: section, N: size}); rest.N > 0; {
			keys, batch, err := decodeChunk(rest)
			if err != nil {
				yield(keyedDoc{}, err)
				return
			}
			for i, key := range keys {
				if !yield(keyedDoc{key, batch.Doc(i)}, nil) {
					return
				}
			}
		}
	}
}

func decodeChunk(r *io.LimitedReader) (keys []uint64, batch *document.Batch, _ error) {
	var header struct{ Documents, BatchBytes uint64 }
	if err := binary.Read(r, binary.LittleEndian, &header); err != nil {
		return nil, nil, err
	}
	if header.Documents > uint64(r.N)/8 || header.BatchBytes > uint64(r.N) {
		return nil, nil, errDamaged
	}
	keys = make([]uint64, header.Documents)
	if err := binary.Read(r, binary.LittleEndian, keys); err != nil {
		return nil, nil, err
	}
	encoded := make([]byte, header.BatchBytes)
	if _, err := io.ReadFull(r, encoded); err != nil {
		return nil, nil, err
	}
	batch = &document.Batch{}
	if batch.UnmarshalBinary(encoded) != nil || batch.Len() != len(keys) {
		return nil, nil, errDamaged
	}
	return keys, batch, nil
}
