package document

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"

	"github.com/corpuspack/corpuspack/vocab"
)

// wireBatch is a batch on its way between two workers of one job. It is never
// stored, so it has no version.
type wireBatch struct {
	Position           Position
	Records            []Record
	Tokenized          bool
	Lexemes            []string // from index 1
	Ends, Words, Norms []uint32
	Spaces             []bool
	Annotations        map[Attr][]uint32
	Vectors            *Vectors
}

// MarshalBinary encodes a batch, with its lexemes, for another process of the
// same build. It is not a storage format.
func (b *Batch) MarshalBinary() ([]byte, error) {
	wire := wireBatch{Position: b.Position, Vectors: b.vectors}
	for doc := range b.Docs() {
		wire.Records = append(wire.Records, doc.Record())
	}
	if t := b.tokens; t != nil {
		wire.Tokenized, wire.Ends, wire.Words, wire.Norms, wire.Spaces = true, t.Ends, t.Words, t.Norms, t.Spaces
		wire.Annotations = t.Annotations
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
	b.Position = wire.Position
	if !wire.Tokenized {
		return nil
	}
	lexemes := vocab.NewLexemes(len(wire.Lexemes))
	for _, text := range wire.Lexemes {
		lexemes.Append(vocab.NewLexeme(text))
	}
	b.tokens = &Tokens{Lexemes: lexemes, Ends: wire.Ends, Words: wire.Words, Norms: wire.Norms, Spaces: wire.Spaces, Annotations: wire.Annotations}
	b.vectors = wire.Vectors
	return b.CheckTokens()
}

// CheckTokens returns an error unless the batch has token columns that fit its
// documents, each other, their table and its vectors.
func (b *Batch) CheckTokens() error {
	t := b.tokens
	if t == nil || t.Lexemes == nil {
		return errors.New("the batch has no tokens; tokenize it first")
	}
	total := 0
	if len(t.Ends) > 0 {
		total = int(t.Ends[len(t.Ends)-1])
	}
	if len(t.Ends) != b.Len() || !slices.IsSorted(t.Ends) || len(t.Words) != total || len(t.Norms) != total || len(t.Spaces) != total {
		return errors.New("the batch's token columns differ in length from each other or from its documents")
	}
	limit := uint32(t.Lexemes.Len())
	for i, word := range t.Words {
		if word == 0 || word >= limit || t.Norms[i] >= limit {
			return fmt.Errorf("token %d of the batch is not in its table of lexemes", i)
		}
	}
	for attr, column := range t.Annotations {
		if attrNames[attr] == "" || attr == Norm || len(column) != total || total > 0 && !attr.IsNumber() && slices.Max(column) >= limit {
			return fmt.Errorf("the batch's column for %v is not an annotation, has the wrong length, or is not in its table of lexemes", attr)
		}
	}
	return b.checkVectors()
}
