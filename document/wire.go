package document

import (
	"bytes"
	"encoding/gob"
	"fmt"

	"github.com/corpuspack/corpuspack/vocab"
)

// wireBatch is a batch on its way between two workers of one job. It is never
// stored, so it has no version.
type wireBatch struct {
	Position           Position
	Account            Account
	Records            []Record
	Tokenized          bool
	Lexemes            []string // from index 1
	Ends, Words, Norms []uint32
	Spaces             []bool
	Annotations        map[Attr][]uint32
	OmitNorms          bool
	Extras             []Extras
	Vectors            *Vectors
	Labels             []Labels
	IndexesAsRead      []int
	Origins            []Origin
	HashesAsRead       []uint64
}

// MarshalBinary encodes a batch, with its lexemes, for another process of the
// same build. It is not a storage format.
func (b *Batch) MarshalBinary() ([]byte, error) {
	wire := wireBatch{Position: b.Position, Account: b.Account, Vectors: b.vectors, Labels: b.labels, IndexesAsRead: b.indexesAsRead}
	wire.Origins, wire.HashesAsRead = b.origins, b.hashesAsRead
	for doc := range b.Docs() {
		wire.Records = append(wire.Records, doc.Record())
	}
	if t := b.tokens; t != nil {
		wire.Tokenized = true
		wire.Ends = t.Ends
		wire.Words = t.Words
		wire.Norms = t.Norms
		wire.Spaces = t.Spaces
		wire.Annotations = t.Annotations
		wire.OmitNorms = t.OmitNorms
		wire.Extras = t.Extras
		for i := 1; i < t.Lexemes.Len(); i++ {
			wire.Lexemes = append(wire.Lexemes, t.Lexemes.Text(uint32(i)))
		}
	}
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(wire)
	return encoded.Bytes(), err
}

// UnmarshalBinary decodes what [Batch.MarshalBinary] made.
func (b *Batch) UnmarshalBinary(data []byte) error {
	var wire wireBatch
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&wire); err != nil {
		return fmt.Errorf("decoding a batch: %w", err)
	}
	*b = *NewBatch(wire.Records...)
	b.Position, b.Account = wire.Position, wire.Account
	b.labels, b.indexesAsRead = wire.Labels, wire.IndexesAsRead
	b.origins, b.hashesAsRead = wire.Origins, wire.HashesAsRead
	if !wire.Tokenized {
		return nil
	}
	lexemes := vocab.NewLexemes(len(wire.Lexemes))
	for _, text := range wire.Lexemes {
		lexemes.Append(vocab.NewLexeme(text))
	}
	b.tokens = &Tokens{
		Lexemes: lexemes, Ends: wire.Ends, Words: wire.Words, Norms: wire.Norms, Spaces: wire.Spaces,
		Annotations: wire.Annotations, OmitNorms: wire.OmitNorms, Extras: wire.Extras,
	}
	b.vectors = wire.Vectors
	return b.CheckTokens()
}

// MarshalBinary encodes a document as [Batch.MarshalBinary] would a batch of it alone.
func (d Doc) MarshalBinary() ([]byte, error) {
	alone := *d.batch.Slice(d.index, d.index+1)
	alone.Position, alone.Account = Position{}, Account{}
	return alone.MarshalBinary()
}

// UnmarshalBinary decodes what [Doc.MarshalBinary] made.
func (d *Doc) UnmarshalBinary(data []byte) error {
	*d = Doc{batch: &Batch{}}
	return d.batch.UnmarshalBinary(data)
}
