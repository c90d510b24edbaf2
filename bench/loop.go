//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/tokenizer"
)

// loopVariable names a corpus, on which this program then runs [plainLoop] and nothing else.
const loopVariable = "CORPUSPACK_BENCH_LOOP"

// plainLoop is the job's steps without Beam.
func plainLoop(ctx context.Context, corpus string) error {
	rules, err := tokenizer.Load("en")
	plan, planErr := input.NewPlan(ctx, []string{corpus}, input.Options{SplitSize: dataset.DefaultShardSize})
	if err = errors.Join(err, planErr); err != nil {
		return err
	}
	t, out := tokenizer.New(rules), &bench{scratch: os.TempDir()}
	var pieces []*binder.Piece
	shards, textBytes := 0, 0
	writeShard := func() error {
		shard, err := binder.Merge(pieces...)
		pieces = nil
		shards++
		textBytes = 0
		if err != nil {
			return err
		}
		return out.create(fmt.Sprintf("loop-%d.spacy", shards), func(w io.Writer) error {
			_, err := shard.WriteTo(w)
			return err
		})
	}
	err = eachBatch(ctx, plan, func(batch *document.Batch) (err error) {
		if textBytes+batch.TextBytes() > dataset.DefaultShardSize {
			err = writeShard()
		}
		tokenized, tokenizeErr := t.TokenizeBatch(batch)
		if err = errors.Join(err, tokenizeErr); err != nil {
			return err
		}
		piece, err := binder.Bind(tokenized)
		pieces = append(pieces, piece)
		textBytes += batch.TextBytes()
		return err
	})
	if err != nil {
		return err
	}
	return writeShard()
}
