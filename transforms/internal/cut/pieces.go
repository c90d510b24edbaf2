package cut

import (
	"slices"

	"github.com/corpuspack/corpuspack/document"
)

// Pieces are the shorter documents into which a batch's documents were cut, in order. Each has its document's id, cats
// and metadata, with its offset added to the metadata. Their texts, joined, are the document's. Those repeated fields
// can be many times the size of the batch, so the pieces are made a part at a time.
type Pieces struct {
	bare    *document.Batch // the pieces' texts and tokens, and nothing else
	pieces  []piece
	sources []source
}

// A piece says where in the batch it comes from.
type piece struct {
	source int // an index in Pieces.sources
	number int // among those of its document
	offset int // in code points
}

// A source is a document that has been cut.
type source struct {
	doc   document.Doc
	meta  placedMeta
	spans map[groupInPiece][]document.Span
}

// A groupInPiece is one span group of one piece, by their numbers in the document.
type groupInPiece struct{ group, piece int }

// Parts returns the parts in which to make the pieces.
func (p *Pieces) Parts() []document.Part {
	return document.Divide(len(p.pieces), func(i int) int {
		from := &p.sources[p.pieces[i].source]
		extras := from.extrasOf(p.pieces[i])
		return document.DataSize(document.Record{ID: from.doc.ID(), Meta: from.meta.opening}, &extras) + offsetBytes
	})
}

// Batch returns the pieces of one part.
func (p *Pieces) Batch(part document.Part) *document.Batch {
	bare := p.bare.Part(part)
	batch := &document.Batch{Position: bare.Position, Account: bare.Account}
	batch.Grow(bare.TextBytes())
	tokens := *bare.Tokens()
	for i, piece := range p.pieces[part.Start:part.End] {
		from := &p.sources[piece.source]
		batch.Append(document.Record{ID: from.doc.ID(), Text: bare.Doc(i).Text(), Meta: from.meta.at(piece.offset)})
		tokens.Ends = bare.Tokens().Ends[:i+1]
		tokens.AppendExtras(from.extrasOf(piece))
	}
	return batch.WithTokens(&tokens)
}

// extrasOf gives a piece every span group of its document, with only its own spans.
func (s *source) extrasOf(p piece) document.Extras {
	extras := s.doc.Extras()
	extras.OwnUserData = false
	extras.SpanGroups = slices.Clone(extras.SpanGroups)
	for group := range extras.SpanGroups {
		extras.SpanGroups[group].Spans = s.spans[groupInPiece{group, p.number}]
	}
	return extras
}

// spansByPiece gives each span of a document to the piece in which it starts, and counts it from that piece's start.
func spansByPiece(groups []document.SpanGroup, ends []int, pieces []piece) map[groupInPiece][]document.Span {
	if len(groups) == 0 {
		return nil
	}
	spans := map[groupInPiece][]document.Span{}
	for group := range groups {
		for _, s := range groups[group].Spans {
			// The last end is left out, so that an empty span at the very end goes to the last piece.
			number, _ := slices.BinarySearch(ends[:len(ends)-1], int(s.Start)+1)
			if number > 0 {
				s.Start -= int32(ends[number-1])
				s.End -= int32(ends[number-1])
			}
			s.StartChar -= int32(pieces[number].offset)
			s.EndChar -= int32(pieces[number].offset)
			key := groupInPiece{group, number}
			spans[key] = append(spans[key], s)
		}
	}
	return spans
}
