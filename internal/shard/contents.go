package shard

import (
	"fmt"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/labels"
)

// Contents are consecutive batches, encoded.
type Contents struct {
	Format   string
	Piece    format.Piece
	Codebook string // the fingerprint, if the format needs one
	format.Counts
	// Attrs are the columns, and Dropped those of the batches that had values and were left out.
	Attrs, Dropped document.AttrSet
	Vectors        []*VectorData // of the documents in order, if they have any
	// Account has no drops, since those are encoded.
	Account document.Account
	Drops   Drops
}

// Encode returns the contents of one batch.
func Encode(f format.Format, batch *document.Batch, o format.EncodeOptions) (c Contents, err error) {
	c = Contents{Format: f.Info().Name, Codebook: o.Codebook.Fingerprint(), Counts: format.Count(batch), Account: batch.Account}
	c.Drops, c.Account.Drops = encodeDrops(batch.Account.Drops), nil
	switch tokens, vectors := batch.Tokens(), batch.Vectors(); {
	case o.Tokens && tokens == nil:
		return c, batch.CheckTokens()
	case o.Tokens && batch.Len() > 0:
		c.Attrs = tokens.Attrs()
	case o.Tokens || tokens == nil:
	case vectors != nil && vectors.Layout.TokenRows:
		return c, fmt.Errorf("token rows need shards with tokens, which the format %s stores only on request; pass --attrs ORTH", c.Format)
	default:
		// Entities are stored as labels, and tokenizing again gives the norms.
		_, c.Dropped = batch.WithAttrs(tokens.Attrs() & (document.Norm.Set() | labels.StandoffAttrs))
		c.Tokens = 0
	}
	if c.Piece, err = f.Encode(batch, o); err == nil && batch.Vectors() != nil {
		c.Vectors = []*VectorData{newVectorData(batch)}
	}
	return c, err
}

// Join returns some contents as one, in order. Of none it makes an empty file of the default format.
func Join(all []Contents) (joined Contents, err error) {
	joined.Format = format.All[0].Info().Name
	pieces := make([]format.Piece, len(all))
	for i, c := range all {
		if c.Format != all[0].Format {
			return joined, fmt.Errorf("pieces of the formats %s and %s cannot be merged; encode all the batches in one format", all[0].Format, c.Format)
		}
		pieces[i] = c.Piece
		joined.Format, joined.Codebook = c.Format, c.Codebook
		joined.Add(c.Counts)
		joined.Attrs |= c.Attrs
		joined.Dropped |= c.Dropped
		joined.Account.Add(c.Account)
		joined.Drops.add(c.Drops)
		joined.Vectors = append(joined.Vectors, c.Vectors...)
	}
	f, err := format.Lookup(joined.Format)
	if err == nil {
		joined.Piece, err = f.Join(pieces)
	}
	return joined, err
}
