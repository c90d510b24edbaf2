package format

import (
	"context"
	"fmt"
	"io"
	"iter"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/spill"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// Pack is the name of the Huffman-coded format, whose documents can each be read alone.
const Pack = "pack"

type pack struct{}

func (pack) Info() Info {
	return Info{Name: Pack, Extension: ".pack", Capacity: huffman.MaxFileBytes, NeedsTokens: true, NeedsCodebook: true, Standalone: true, Magic: huffman.Magic}
}

func (pack) Encode(batch *document.Batch, o EncodeOptions) (Piece, error) {
	file, err := o.Codebook.Packer.PackBatch(batch)
	return Bytes(file), err
}

func (pack) Join(pieces []Piece) (Piece, error) {
	files := make([][]byte, len(pieces))
	for i, piece := range pieces {
		files[i] = piece.(Bytes)
	}
	joined, err := huffman.MergeBytes(files...)
	return Bytes(joined), err
}

func (pack) Parse(file []byte) (Piece, error) { return Bytes(file), nil }

type packReader struct {
	file     *huffman.File
	codebook *Codebook
	unmap    func() error
}

// Open reads the header and the indexes, and finds the codebook: the one that the pack carries, or else the one beside it.
func (pack) Open(ctx context.Context, file File) (_ Reader, err error) {
	r := &packReader{unmap: func() error { return nil }}
	switch err = r.load(ctx, file); {
	case err != nil:
	case r.file.Codebook() != nil:
		r.codebook, err = ParseCodebook(r.file.Codebook())
	default:
		r.codebook, err = FindCodebook(ctx, storage.Parent(file.Path), r.file.Fingerprint().String())
	}
	if err != nil {
		_ = r.Close() // it was only read
		return nil, err
	}
	return r, nil
}

// maxMappedBytes is the largest pack that is mapped in order to be read through, since all of it then counts as the process's memory.
const maxMappedBytes = 64 << 20

func (r *packReader) load(ctx context.Context, file File) (err error) {
	switch {
	case file.Data != nil:
		r.file, err = huffman.Load(file.Data)
	case storage.IsRemote(file.Path) || !file.AtRandom && file.Size() > maxMappedBytes:
		r.file, err = huffman.Open(file, file.Size())
	default:
		data, unmap, mapErr := storage.Map(ctx, file.Path)
		if mapErr != nil {
			return mapErr
		}
		r.unmap = unmap
		r.file, err = huffman.Load(data)
	}
	return err
}

func (r *packReader) Header() (Header, error) {
	return Header{Tokenized: true, Attrs: r.file.Attrs(), Tokens: r.file.Tokens(), Joinable: true, Codebook: r.codebook}, nil
}

func (r *packReader) Counts() Counts {
	return Counts{int64(r.file.Len()), r.file.Tokens(), r.file.TextBytes()}
}

func (r *packReader) Batches() iter.Seq2[*document.Batch, error] {
	return r.file.Batches(r.codebook.Packer)
}

func (r *packReader) Parts(detail document.Detail) []iter.Seq2[*document.Batch, error] {
	return r.file.Parts(r.codebook.Packer, detail)
}

// A Focus says which tokens a [WordLender] may leave out.
type Focus = huffman.Focus

// A WordLender is a [PartReader] that is faster still for a caller that needs only words, and keeps no batch.
type WordLender interface {
	// WordParts are like Parts with [document.WordsOnly], and yield batches that are each valid until the next.
	WordParts(Focus) []iter.Seq2[*document.Batch, error]
}

func (r *packReader) WordParts(focus Focus) []iter.Seq2[*document.Batch, error] {
	return r.file.WordParts(r.codebook.Packer, focus)
}

func (r *packReader) RecordParts() []iter.Seq2[document.Record, error] {
	return r.file.RecordParts(r.codebook.Packer)
}

func (r *packReader) Get(n int, detail document.Detail) (document.Doc, error) {
	return r.file.GetDetail(r.codebook.Packer, n, detail)
}

func (r *packReader) Find(id string) ([]int, error) { return r.file.Find(r.codebook.Packer, id) }
func (r *packReader) Verify() error                 { return r.file.Verify(r.codebook.Packer) }
func (r *packReader) Close() error                  { return r.unmap() }

// A storedPack is a pack whose records stay in its file.
type storedPack struct {
	index *huffman.File
	file  *io.SectionReader
}

func (p storedPack) Usage() int64 { return p.file.Size() }

func (pack) OpenPart(file *io.SectionReader) (Part, error) {
	index, err := huffman.Open(file, file.Size())
	return storedPack{index, file}, err
}

func (pack) CheckFits(_ document.AttrSet, _, storedBytes int64) error {
	if storedBytes > huffman.MaxFileBytes {
		return fmt.Errorf("the packs have %d bytes, and %w", storedBytes, huffman.ErrTooLarge)
	}
	return nil
}

func (pack) NewJoiner(spilled *spill.Buffer, carried *Codebook) Joiner {
	j := &packJoiner{spilled: spilled}
	if carried != nil {
		j.merger.Embed(carried.File)
	}
	return j
}

type packJoiner struct {
	spilled *spill.Buffer
	merger  huffman.Merger
}

func (j *packJoiner) Add(part Part) (err error) {
	stored, isStored := part.(storedPack)
	if !isStored {
		if stored.index, err = huffman.Load(part.(Bytes)); err == nil {
			stored.file, err = Spill(j.spilled, part.(Bytes))
		}
		if err != nil {
			return err
		}
	}
	return j.merger.Add(stored.index, stored.file)
}

func (j *packJoiner) Finish() (io.WriterTo, error) { return &j.merger, nil }
