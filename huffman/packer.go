package huffman

import (
	"crypto/sha256"
	"encoding/hex"
	"sync"
	"sync/atomic"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

// A Fingerprint identifies a codebook: the start of its file's SHA-256.
type Fingerprint [16]byte

// String gives it in hexadecimal.
func (f Fingerprint) String() string { return hex.EncodeToString(f[:]) }

// FingerprintOf returns the fingerprint of a codebook file.
func FingerprintOf(codebook []byte) Fingerprint {
	sum := sha256.Sum256(codebook)
	return Fingerprint(sum[:16])
}

// A Packer codes documents under one codebook. It may be shared between goroutines.
type Packer struct {
	fingerprint Fingerprint
	version     uint16
	dictionary  *dictionary
	coding      wordCoding
	// Most programs go one way only, so each set of tables is made when first needed.
	encoder  func() *encoder
	decoders func() *[modelCount]*modelDecoder
	buffers  sync.Pool
	// wordBuffers are those that lend their batches, and keep their tables between them.
	wordBuffers sync.Pool
	lastFocus   atomic.Pointer[focusTable]
}

// NewPacker opens a codebook file, such as [Counts.Codebook] makes, and does not keep
// the bytes. The error is a [*DamageError].
func NewPacker(codebookFile []byte) (*Packer, error) {
	book, err := decodeCodebook(codebookFile)
	if err != nil {
		return nil, err
	}
	p := &Packer{fingerprint: FingerprintOf(codebookFile), version: book.version}
	models := book.models
	p.encoder = sync.OnceValue(func() *encoder {
		e := &encoder{dictionary: vocab.NewStringStore(), coding: p.coding}
		e.dictionary.AddAll(p.dictionary.lexemes())
		for m := range models {
			e.models[m] = newModelEncoder(&models[m])
		}
		return e
	})
	p.decoders = sync.OnceValue(func() (decoders *[modelCount]*modelDecoder) {
		decoders = new([modelCount]*modelDecoder)
		for m := range models {
			if decoders[m] = newModelDecoder(&models[m]); isBytesModel(m) {
				decoders[m].shortBytes = newShortBytes(decoders[m])
			}
		}
		return decoders
	})
	if book.version == 1 {
		p.dictionary = newDictionary(book.words, nil, placesOfWords(book.words.len()))
		p.coding = pairCoding{p.dictionary, p.decoders}
	} else {
		p.dictionary = newDictionary(book.words, book.phrases, book.grouping.places)
		p.coding = newPhraseCoding(p, book.grouping)
	}
	p.buffers.New = func() any { return new(Buffer) }
	p.wordBuffers.New = p.buffers.New
	return p, nil
}

// buffer returns an empty buffer, which is to be put back in p.buffers.
func (p *Packer) buffer(detail document.Detail) *Buffer {
	b := p.buffers.Get().(*Buffer)
	b.empty()
	b.detail = detail
	return b
}

// Fingerprint returns that of the packer's codebook.
func (p *Packer) Fingerprint() Fingerprint { return p.fingerprint }

// Pack appends a tokenized document's record to dst. The record has no checksum:
// [Packer.PackBatch] adds that, and is faster for many documents.
func (p *Packer) Pack(dst []byte, doc document.Doc) ([]byte, error) {
	batch, index := doc.Batch()
	e, err := p.encoder().forBatch(batch.Select([]int{index}))
	if err != nil {
		return nil, err
	}
	defer e.release()
	return e.appendRecord(dst, 0), nil
}

// Unpack returns the document of a record, which it does not keep. A record of
// another codebook may decode to other text: a [File] guards against that.
func (p *Packer) Unpack(record []byte) (document.Doc, error) {
	buffer := p.buffer(document.Everything)
	defer p.buffers.Put(buffer)
	if err := p.UnpackInto(buffer, record); err != nil {
		return document.Doc{}, err
	}
	return buffer.Batch().Doc(0), nil
}
