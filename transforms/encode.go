package transforms

import (
	"context"
	"encoding/gob"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/shard"
)

func init() {
	gob.Register(encoding{})
	registerDoFn[applyFn[Piece]]()
}

// Encode turns PCollection<*document.Batch> into PCollection<Piece>, in the format that has this name, for [Write] to a folder.
//
// DocBins and packs need tokenized batches, and packs need the folder to have its codebook when the pipeline
// starts. Any other format stores tokens only if it is given [OnlyAttrs], and otherwise takes batches without them.
func Encode(s beam.Scope, formatName, folder string, batches beam.PCollection, options ...Option) beam.PCollection {
	mustUseAll("Encode", options)
	return encode(s.Scope("corpuspack.Encode"), formatName, format.CodebookPath(folder), batches, options)
}

// Bind turns a tokenized PCollection<*document.Batch> into PCollection<Piece>, of DocBins.
func Bind(s beam.Scope, batches beam.PCollection, options ...Option) beam.PCollection {
	return encode(enter(s, "Bind", options), format.DocBin, "", batches, append(slices.Clip(options), failingAtOnce))
}

// Pack is [Bind] for packs. The codebook is the path of a file, which each
// worker loads once. It must exist when the pipeline starts.
func Pack(s beam.Scope, codebook string, batches beam.PCollection, options ...Option) beam.PCollection {
	return encode(enter(s, "Pack", options), format.Pack, codebook, batches, append(slices.Clip(options), failingAtOnce))
}

func encode(s beam.Scope, formatName, codebook string, batches beam.PCollection, options []Option) beam.PCollection {
	chosen := settingsOf(options)
	return apply(s, work[Piece](encoding{formatName, codebook, chosen.columns, chosen.labelColumns}), batches, options)
}

// An encoding says how batches become pieces.
type encoding struct {
	Format, Codebook string
	Columns          columnChoice
	Labels           document.LabelKinds
}

func (e encoding) prepare(ctx context.Context) (batchFunc[Piece], error) {
	f, err := format.Lookup(e.Format)
	if err != nil {
		return nil, fmt.Errorf("the format %w", err)
	}
	o := format.EncodeOptions{Tokens: f.Info().NeedsTokens || e.Columns.Only, Labels: e.Labels}
	if f.Info().NeedsCodebook {
		if o.Codebook, err = format.ReadCodebook(ctx, e.Codebook); err != nil {
			return nil, err
		}
	}
	return func(batch *document.Batch) (_ result[Piece], err error) {
		shaped, dropped := e.Columns.apply(batch)
		piece := Piece{Position: batch.Position}
		piece.contents, err = shard.Encode(f, shaped, o)
		piece.contents.Dropped |= dropped
		for i := 0; i < batch.Len() && err == nil; i++ {
			piece.dataSize += int64(batch.Doc(i).DataSize())
		}
		return undivided(batch, piece), err
	}, nil
}

type columnChoice struct {
	Attrs document.AttrSet
	Only  bool
}

func (c columnChoice) apply(batch *document.Batch) (shaped *document.Batch, dropped document.AttrSet) {
	if batch.Tokens() == nil {
		return batch, 0 // the step refuses it
	}
	if !c.Only {
		c.Attrs |= batch.Tokens().Attrs()
	}
	return batch.WithAttrs(c.Attrs)
}
