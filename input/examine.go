package input

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/internal/storage"
)

// examine reads a local file through, without decoding more of it than it must. An object is whole, so only its start is read.
func (w *arrival) examine(ctx context.Context, o Options) error {
	strict := o
	o.SkipErrors = true
	var last *Block
	for block, err := range (Split{options: o, Files: []File{w.File}}).Blocks(ctx) {
		if err != nil {
			return err
		}
		if last = block; !w.hasText {
			batch, _ := block.Batch() // errors are skipped
			w.hasText = batch.TextBytes() > 0 || len(batch.Account.Skips) > 0 && !strict.SkipErrors
		}
		if w.hasText && storage.IsRemote(w.Path) {
			break
		}
	}
	if w.examined = true; storage.IsRemote(w.Path) || len(last.records) == 0 {
		return nil
	}
	var err error
	if w.cutShort, err = last.leavesQuoteOpen(ctx, w.File); err == nil && !w.cutShort {
		w.cutShort, err = last.endsAbruptly(ctx, w.File)
	}
	return err
}

// endsAbruptly reports whether a file's last block ends as the file would if its writer had paused: with a decoder
// that finds it cut short, or with a bad record that no line ending follows.
func (b *Block) endsAbruptly(ctx context.Context, file File) (bool, error) {
	final, start := *b, 0
	if n := len(b.records); n > 1 {
		start = b.records[n-2].end
	}
	record := b.records[len(b.records)-1]
	record.end -= start
	final.records, final.data, final.options.ReplaceInvalid = []rawRecord{record}, b.data[start:], false
	batch, _ := final.Batch() // errors are skipped
	if len(batch.Account.Skips) == 0 {
		return false, nil
	}
	skip := batch.Account.Skips[0]
	_, compressed := extension(file.Path)
	switch {
	case skip.RestOfFile && strings.Contains(skip.Cause, "cut short"):
		return true, nil
	case compressed || record.entry != nil && (record.depth > 0 || record.number > 0):
		return false, nil // these would have been found cut short
	case record.entry != nil && record.format == Text && !endsInsideRune(final.data), record.entry != nil && record.format == JSONL && json.Valid(final.data):
		return false, nil // no more bytes would mend it
	}
	const longestHeader = 64 << 10
	end := make([]byte, 1)
	if skip.RestOfFile {
		end = make([]byte, min(file.Size, longestHeader))
	}
	whole, err := storage.Ranges(ctx, file.Path)
	if err == nil {
		_, err = whole.ReadAt(end, file.Size-int64(len(end)))
	}
	return !bytes.Contains(end, []byte("\n")), err
}

func endsInsideRune(text []byte) bool {
	for at := max(len(text)-utf8.UTFMax+1, 0); at < len(text); at++ {
		if !utf8.FullRune(text[at:]) {
			return true
		}
	}
	return false
}

// leavesQuoteOpen is for a CSV file that is cut inside a cell of several lines.
func (b *Block) leavesQuoteOpen(ctx context.Context, file File) (bool, error) {
	if _, compressed := extension(file.Path); compressed || !slices.ContainsFunc(b.records, func(r rawRecord) bool {
		return r.loss != nil && len(r.loss.Skips) > 0 && strings.Contains(r.loss.Skips[0].Cause, "opens a quote")
	}) {
		return false, nil
	}
	opened, _, err := storage.Open(ctx, file.Path)
	if err != nil {
		return false, err
	}
	defer func() { _ = opened.Close() }()
	var quotes quoteCounter
	_, err = io.Copy(&quotes, opened)
	return quotes%2 == 1, err
}

type quoteCounter int

func (c *quoteCounter) Write(p []byte) (int, error) {
	*c += quoteCounter(bytes.Count(p, []byte(`"`)))
	return len(p), nil
}
