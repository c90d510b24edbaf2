package transforms

import (
	"bytes"
	"encoding/gob"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/shard"
)

func init() { registerElement[Piece]() }

// A Piece is one batch that [Encode], [Bind] or [Pack] has compressed.
type Piece struct {
	Position document.Position // that of the batch
	contents shard.Contents
	dataSize int64 // of its documents before they were compressed, as [document.DataSize] counts it
}

// Len returns the number of documents.
func (p Piece) Len() int { return int(p.contents.Documents) }

// File returns the piece as a whole file of its format, which has no vectors. Do not change the bytes.
func (p Piece) File() ([]byte, error) {
	if p.contents.Piece == nil {
		return nil, nil
	}
	return format.FileOf(p.contents.Piece)
}

type encodedPiece struct {
	Position document.Position
	Contents shard.Contents
	File     []byte // in place of the contents' piece
	DataSize int64
}

// GobEncode is for passing a piece between processes of one build. It is not a stored format.
func (p Piece) GobEncode() ([]byte, error) {
	file, err := p.File()
	if err != nil {
		return nil, err
	}
	p.contents.Piece = nil
	return encodeElement(encodedPiece{p.Position, p.contents, file, p.dataSize})
}

// GobDecode reads what [Piece.GobEncode] gives.
func (p *Piece) GobDecode(data []byte) error {
	var decoded encodedPiece
	err := gob.NewDecoder(bytes.NewReader(data)).Decode(&decoded)
	*p = Piece{decoded.Position, decoded.Contents, decoded.DataSize}
	if err != nil || p.contents.Format == "" {
		return err
	}
	f, err := format.Lookup(p.contents.Format)
	if err == nil {
		p.contents.Piece, err = f.Parse(decoded.File)
	}
	return err
}

// size returns the bytes of memory that the encoded documents hold.
func (p Piece) size() int64 { return p.contents.Piece.Size() }

// skipSize estimates the memory of the piece's skips and drops. A piece of bad records holds nothing else.
func (p Piece) skipSize() (bytes int64) {
	const usualSkipBytes = 256
	for _, skip := range p.contents.Account.Skips {
		bytes += int64(max(usualSkipBytes, len(skip.File)+len(skip.ID)))
	}
	return bytes + p.contents.Drops.Size()
}

func (p Piece) vectorSize() (bytes int64) {
	for _, data := range p.contents.Vectors {
		bytes += data.Size()
	}
	return bytes
}

func (p Piece) checksum() uint32 {
	sum := p.contents.Piece.Checksum()
	for _, data := range p.contents.Vectors {
		sum += data.Checksum()
	}
	return sum
}

// joinPieces joins pieces in argument order.
func joinPieces(pieces []Piece) (joined Piece, err error) {
	all := make([]shard.Contents, len(pieces))
	for i, p := range pieces {
		all[i] = p.contents
	}
	joined.contents, err = shard.Join(all)
	return joined, err
}
