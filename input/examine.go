package input

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/input/internal/csv"
	"github.com/corpuspack/corpuspack/input/internal/record"
	"github.com/corpuspack/corpuspack/internal/decompress"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// examine finds out whether a file has any text, and whether it is cut short. It reads a local file to its end, but
// decodes only what it must. An object in a store appears whole, so it is read only up to its first text.
func (w *arrival) examine(ctx context.Context, o Options) (err error) {
	wouldFail, remote := !o.SkipErrors, storage.IsRemote(w.Path)
	o.SkipErrors = true
	var last *Block
	for block, err := range (Split{options: o, Files: []File{w.File}}).Blocks(ctx) {
		if err != nil {
			return err
		}
		last = block
		if !w.hasText {
			batch, _ := block.Batch() // errors are skipped
			w.hasText = batch.TextBytes() > 0 || len(batch.Account.Skips) > 0 && wouldFail
		}
		if w.hasText && remote {
			break
		}
	}
	w.examined = true
	if remote || len(last.records) == 0 {
		return nil
	}
	if w.cutShort, err = last.leavesQuoteOpen(ctx, w.File); err == nil && !w.cutShort {
		w.cutShort, err = last.endsAbruptly(ctx, w.File)
	}
	return err
}

// lastRecord returns a block of the last record alone, in which bad bytes are not replaced.
func (b *Block) lastRecord() *Block {
	final, start := *b, 0
	if n := len(b.records); n > 1 {
		start = b.records[n-2].end
	}
	last := b.records[len(b.records)-1]
	last.end -= start
	final.records = []rawRecord{last}
	final.data = b.data[start:]
	final.options.ReplaceInvalid = false
	return &final
}

func isCutShort(cause error) bool {
	return errors.Is(cause, record.ErrCutShort) || errors.Is(cause, decompress.ErrCutShort)
}

// endsAbruptly reports whether a file's last block ends as the file would if its writer had paused: with a decoder
// that finds it cut short, or with a bad record that no line ending follows.
func (b *Block) endsAbruptly(ctx context.Context, file File) (bool, error) {
	final := b.lastRecord()
	batch, _ := final.Batch() // errors are skipped
	if len(batch.Account.Skips) == 0 {
		return false, nil
	}
	last, lostTheRest := final.records[0], batch.Account.Skips[0].RestOfFile
	undecodable := last.loss == nil // the scanner took it for a record
	_, compressed := extension(file.Path)
	switch {
	case lostTheRest && isCutShort(last.loss.cause):
		return true, nil
	case compressed || undecodable && (last.depth > 0 || last.number > 0):
		return false, nil // these would have been found cut short
	case undecodable && isComplete(last.format, final.data):
		return false, nil // no more bytes would mend it
	}
	const longestHeader = 64 << 10
	end := make([]byte, 1)
	if lostTheRest {
		end = make([]byte, min(file.Size, longestHeader))
	}
	whole, err := storage.Ranges(ctx, file.Path)
	if err == nil {
		_, err = whole.ReadAt(end, file.Size-int64(len(end)))
	}
	return !bytes.Contains(end, []byte("\n")), err
}

// isComplete reports whether a record's bytes are whole, though it is bad.
func isComplete(format Format, data []byte) bool {
	return format == Text && !endsInsideRune(data) || format == JSONL && json.Valid(data)
}

func endsInsideRune(text []byte) bool {
	for at := max(len(text)-utf8.UTFMax+1, 0); at < len(text); at++ {
		if !utf8.FullRune(text[at:]) {
			return true
		}
	}
	return false
}

// leavesQuoteOpen reports whether a CSV file ends inside a quoted cell of several lines.
func (b *Block) leavesQuoteOpen(ctx context.Context, file File) (bool, error) {
	opensQuote := func(r rawRecord) bool { return r.loss != nil && errors.Is(r.loss.cause, csv.ErrOpenQuote) }
	if _, compressed := extension(file.Path); compressed || !slices.ContainsFunc(b.records, opensQuote) {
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
