package dataset

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A list is a file of JSON Lines beside the manifest, with a line for each thing that the job has left out.
// A folder has it only if it has any. It may have more lines than the manifest counts, from an append that did not finish.
type list struct {
	name string
	// remedy ends the message for a list that is missing or cut short.
	remedy string
	// These return how many lines a folder has, how many one shard adds, and those lines.
	inFolder func(*Manifest) int64
	inShard  func(ShardRecord) int64
	encode   func(*json.Encoder, layout.Record[ShardRecord]) error
}

var (
	skipList = list{
		name: SkippedName, remedy: "restore the list of what was skipped",
		inFolder: func(m *Manifest) int64 { return m.Skipped },
		inShard:  func(r ShardRecord) int64 { return r.Skipped },
		encode:   func(e *json.Encoder, r layout.Record[ShardRecord]) error { return encodeEach(e, r.Skips) },
	}
	dropList = list{
		name: layout.DroppedName, remedy: "restore the list of what was dropped",
		inFolder: func(m *Manifest) int64 { return m.Drops.Total() },
		inShard:  func(r ShardRecord) int64 { return r.Drops.Total() },
		encode:   func(e *json.Encoder, r layout.Record[ShardRecord]) error { return encodeEach(e, r.Drops) },
	}
	lists = []list{skipList, dropList}
)

func encodeEach[T any](encoder *json.Encoder, lines []T) (err error) {
	for i := 0; i < len(lines) && err == nil; i++ {
		err = encoder.Encode(lines[i])
	}
	return err
}

// copyTo writes as many lines of a folder's list as its manifest counts.
func (l list) copyTo(ctx context.Context, w io.Writer, folder string, m *Manifest) error {
	if l.inFolder(m) == 0 {
		return nil
	}
	path := storage.Join(folder, l.name)
	file, _, err := storage.Open(ctx, path)
	if err != nil {
		return fmt.Errorf("%w; %s", err, l.remedy)
	}
	defer func() { _ = file.Close() }()
	if _, err = copyLines(w, bufio.NewReader(file), l.inFolder(m)); errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: it lacks some of the %d lines that the manifest counts; %s", path, l.inFolder(m), l.remedy)
	}
	return err
}

// extend commits the list with the lines of some shards after those that an earlier manifest counts.
func (l list) extend(ctx context.Context, folder string, earlier *Manifest, records []ShardRecord) error {
	records = slices.DeleteFunc(slices.Clone(records), func(r ShardRecord) bool { return l.inShard(r) == 0 })
	if len(records) == 0 {
		return nil
	}
	return layout.CommitRecorded(ctx, folder, l.name, func(w io.Writer) error {
		if err := l.copyTo(ctx, w, folder, earlier); err != nil {
			return err
		}
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		for stored, err := range readRecords(ctx, folder, records) {
			if err == nil {
				err = l.encode(encoder, stored)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// join commits the list of a folder with a held-out set, which has the lines of its parts.
func (l list) join(ctx context.Context, folder string, m *Manifest, parts []*Manifest) error {
	if l.inFolder(m) == 0 {
		return nil
	}
	return layout.CommitRecorded(ctx, folder, l.name, func(w io.Writer) (err error) {
		for i := 0; i < len(parts) && err == nil; i++ {
			err = l.copyTo(ctx, w, storage.Join(folder, m.Parts[i].Name), parts[i])
		}
		return err
	})
}

// Skips yields the records that the folder's job has skipped, in input order. An error ends the sequence.
func (d *Dataset) Skips(ctx context.Context) iter.Seq2[document.Skip, error] {
	return readList[document.Skip](ctx, d, skipList)
}

// Drops yields the documents that the steps of the folder's job have dropped, in input order. An error ends the sequence.
func (d *Dataset) Drops(ctx context.Context) iter.Seq2[document.Drop, error] {
	return readList[document.Drop](ctx, d, dropList)
}

func readList[T any](ctx context.Context, d *Dataset, l list) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if d.manifest == nil || l.inFolder(d.manifest) == 0 {
			return
		}
		var none T
		path := storage.Join(d.path, l.name)
		file, _, err := storage.Open(ctx, path)
		if err != nil {
			yield(none, fmt.Errorf("%w; %s", err, l.remedy))
			return
		}
		defer func() { _ = file.Close() }()
		decoder := json.NewDecoder(bufio.NewReader(file))
		for number := range l.inFolder(d.manifest) {
			var line T
			if err := decoder.Decode(&line); err != nil {
				yield(none, fmt.Errorf("%s: line %d: %w; %s", path, number+1, err, l.remedy))
				return
			}
			if !yield(line, nil) {
				return
			}
		}
	}
}
