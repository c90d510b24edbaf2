//go:build linux

package main

import (
	"bufio"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
)

const (
	plainCopy = "corpus.jsonl"
	gzipCopy  = "corpus.jsonl.gz"
	textCopy  = "text"
)

func (b *bench) create(name string, write func(io.Writer) error) error {
	file, err := os.Create(b.path(name))
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	// Synced, so that no timed run has to wait for these bytes.
	return errors.Join(write(buffered), buffered.Flush(), file.Sync(), file.Close())
}

func writeRecord(w io.Writer, id, text string) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(map[string]string{"id": id, "text": text})
}

func eachBatch(ctx context.Context, plan *input.Plan, use func(*document.Batch) error) error {
	for batch, err := range plan.Batches(ctx) {
		if err == nil {
			err = use(batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// copyCorpus writes the corpus as one plain file, as one gzip file, and as its text alone.
func (b *bench) copyCorpus(ctx context.Context) (err error) {
	if b.plan, err = input.NewPlan(ctx, []string{b.corpus}, input.Options{}); err != nil {
		return err
	}
	err = b.create(plainCopy, func(records io.Writer) error {
		return b.create(textCopy, func(texts io.Writer) error {
			return eachBatch(ctx, b.plan, func(batch *document.Batch) (err error) {
				b.textBytes += int64(batch.TextBytes())
				for doc := range batch.Docs() {
					_, textErr := io.WriteString(texts, doc.Text())
					err = errors.Join(err, textErr, writeRecord(records, doc.ID(), doc.Text()))
				}
				return err
			})
		})
	})
	if err != nil {
		return err
	}
	return b.create(gzipCopy, func(w io.Writer) error {
		zipped := gzip.NewWriter(w)
		return errors.Join(b.repeat(zipped, plainCopy, 1), zipped.Close())
	})
}

func (b *bench) repeat(w io.Writer, name string, times int) error {
	for range times {
		file, err := os.Open(b.path(name))
		if err != nil {
			return err
		}
		_, err = io.Copy(w, file)
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

func folderBytes(folder string) (total int64, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		info, statErr := entry.Info()
		if err = errors.Join(err, statErr); statErr == nil {
			total += info.Size()
		}
	}
	return total, err
}

const distinctWords = "distinct.jsonl"

func (b *bench) createDistinctWords() error {
	return b.create(distinctWords, func(w io.Writer) error { return writeDistinctWords(w, 20_000_000) })
}

// writeDistinctWords writes words such as id00000042, in no order, a thousand to a document.
func writeDistinctWords(w io.Writer, words int) error {
	const scramble = 7919 // a prime, so that every number still comes once
	var text []byte
	for n := range words {
		text = fmt.Appendf(text, "id%08d ", n*scramble%words)
		if (n+1)%1000 == 0 {
			if err := writeRecord(w, fmt.Sprint(n), string(text)); err != nil {
				return err
			}
			text = text[:0]
		}
	}
	return nil
}

// copyTenfold makes the folder named tenfold.
func (b *bench) copyTenfold() error {
	err := os.RemoveAll(b.path("tenfold"))
	for i := range 10 {
		err = errors.Join(err, os.CopyFS(b.path(fmt.Sprint("tenfold/", i)), os.DirFS(b.corpus)))
	}
	return err
}
