//go:build linux

package main

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/corpuspack/corpuspack/document"
)

// stalls shows how time grows on texts that take spaCy quadratic time: by 2 is linear, and by 4 quadratic.
func (b *bench) stalls(ctx context.Context) error {
	const peerRepeats, ourRepeats = 2000, 2_000_000
	b.row("on doubling the run\tcorpuspack, from %d\tspaCy, from %d", ourRepeats, peerRepeats)
	for _, text := range []struct{ start, repeated string }{
		{"wow", "!"}, {"http://example.com/", "★"}, {"", "k:"}, {"a", ")"}, {"", "word "},
	} {
		lengthen := func(repeats int) string { return text.start + strings.Repeat(text.repeated, repeats) }
		err := b.create("stall.jsonl", func(w io.Writer) error {
			return errors.Join(writeRecord(w, "", lengthen(peerRepeats)), writeRecord(w, "", lengthen(2*peerRepeats)))
		})
		var theirs [2]float64
		_, peerErr := b.askPeer(ctx, &theirs, "each", b.path("stall.jsonl"))
		var ours [2][]float64
		for i := range 2 * b.rounds {
			batch := document.NewBatch(document.Record{Text: lengthen(ourRepeats << (i % 2))})
			seconds, ourErr := timeTokenizer(b.english, func(use func(*document.Batch) error) error { return use(batch) })
			ours[i%2] = append(ours[i%2], seconds)
			err = errors.Join(err, ourErr)
		}
		if err = errors.Join(err, peerErr); err != nil {
			return err
		}
		short, long := median(ours[0]), median(ours[1])
		b.row("%q...\t%.2f s to %.2f s, by %.1f\t%.3f s to %.3f s, by %.1f", lengthen(3), short, long, long/short, theirs[0], theirs[1], theirs[1]/theirs[0])
	}
	return nil
}
