package shuffle

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/extsort"
	"github.com/corpuspack/corpuspack/internal/storage"
)

var errStopped = errors.New("the caller wants no more batches")

// Gather yields the batches of one split, from 0, once every group is sorted. They close at about
// batchBytes. The first batches of split 0 have the account of the whole folder. An error ends the sequence.
func (p *Plan) Gather(ctx context.Context, split, batchBytes int) iter.Seq2[*document.Batch, error] {
	return func(yield func(*document.Batch, error) bool) {
		b := &batcher{yield: yield, attrs: p.manifest.Columns(), batchBytes: batchBytes, builder: document.NewBuilder()}
		b.at = document.Position{Split: split, Sequence: 1}
		var err error
		if split == 0 {
			err = p.addAccount(ctx, b)
		}
		if err == nil {
			err = p.addDocuments(ctx, split, b)
		}
		if err == nil {
			b.at.Last = true
			err = b.closeBatch()
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

func (p *Plan) addAccount(ctx context.Context, b *batcher) error {
	m := p.manifest
	b.account = document.Account{Replaced: m.Replaced, PassedOver: m.PassedOver, FirstPassedOver: m.FirstPassedOver, Labels: m.Labels}
	b.account.Labels.Runs, b.account.Labels.First, b.account.Labels.Last = 0, "", "" // their order is gone
	d, err := dataset.Open(ctx, p.folder)
	if err != nil {
		return err
	}
	defer func() { _ = d.Close() }() // it was only read
	for skip, err := range d.Skips(ctx) {
		if err != nil {
			return fmt.Errorf("%w, or run the job again with --force", err)
		}
		b.account.Skips = append(b.account.Skips, skip)
	}
	for drop, err := range d.Drops(ctx) {
		if err != nil {
			return fmt.Errorf("%w, or run the job again with --force", err)
		}
		if err := b.addDrop(drop); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) addDocuments(ctx context.Context, split int, b *batcher) error {
	sorter := p.newSorter()
	defer sorter.Close()
	var paths []string
	for group := range p.groups {
		paths = append(paths, p.path(group))
	}
	for run, err := range storage.Each(paths, storage.IsRemote(p.folder), func(path string) (extsort.Stored, error) { return p.findRun(ctx, path, split) }) {
		if err != nil {
			return err
		}
		sorter.AddStored(run)
	}
	for r, err := range sorter.Sorted(ctx) {
		if err == nil {
			err = b.add(r.doc)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// findRun reads a split's entry in a group's file.
func (p *Plan) findRun(ctx context.Context, path string, split int) (extsort.Stored, error) {
	file, err := storage.Ranges(ctx, path)
	if err != nil {
		return extsort.Stored{}, err
	}
	var e entry
	entryBytes := int64(binary.Size(e))
	offset := file.Size() - entryBytes*int64(p.splits-split)
	if offset >= 0 {
		err = binary.Read(io.NewSectionReader(file, offset, entryBytes), binary.LittleEndian, &e)
	}
	isForSplit := e.Split == int64(split) && e.Splits == int64(p.splits)
	isInFile := e.Run.Offset >= 0 && e.Run.Size >= 0 && e.Run.Size <= offset-e.Run.Offset
	if err == nil && (!isForSplit || !isInFile) {
		err = fmt.Errorf("%s: %w", path, extsort.ErrDamaged)
	}
	return extsort.Stored{Run: e.Run, Name: path, File: file}, err
}
