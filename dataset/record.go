package dataset

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/vectors"
)

// A ShardRecord says that the batches from First to Last are safely stored.
type ShardRecord struct {
	First, Last document.Position
	Number      int   // within the split of First
	Shard       Shard // zero if they held no documents, and so needed no file
	// Attrs are the shard's columns, and Dropped those that had values and were left out.
	Attrs, Dropped document.AttrSet
	Losses
	Labels document.LabelTally
}

func (r ShardRecord) stem() string { return fmt.Sprintf("part-%08d-%05d", r.First.Split, r.Number) }

func (r ShardRecord) name() string { return "." + r.stem() + ".record" }

// recordVersion marks a record's file. Only an unfinished job has those, and one of another version has its shard made anew.
const recordVersion = 1

// A storedRecord is the hidden file of a shard. It has what would not fit in memory for all the shards of a large job.
type storedRecord struct {
	Version int
	ShardRecord
	Skips  []document.Skip
	Layout document.VectorLayout
	Tally  vectors.Tally
}

func (r *storedRecord) write(ctx context.Context, folder string) error {
	return storage.Commit(ctx, storage.Join(folder, r.name()), func(w io.Writer) error { return gob.NewEncoder(w).Encode(r) })
}

var errBadRecord = errors.New("the record of a shard is damaged or has another version; run the job again")

func readRecord(ctx context.Context, path string) (r storedRecord, err error) {
	file, err := storage.ReadFile(ctx, path)
	if err == nil && (gob.NewDecoder(bytes.NewReader(file)).Decode(&r) != nil || r.Version != recordVersion) {
		err = fmt.Errorf("%s: %w", path, errBadRecord)
	}
	return r, err
}

// readRecords yields the files of some shards' records, in order.
func readRecords(ctx context.Context, folder string, records []ShardRecord) iter.Seq2[storedRecord, error] {
	return storage.Each(records, storage.IsRemote(folder), func(r ShardRecord) (storedRecord, error) { return readRecord(ctx, storage.Join(folder, r.name())) })
}

// resume finds what an unfinished run of the job has left that is still right.
func (f *usedFolder) resume(ctx context.Context, job Job) (*Begun, error) {
	begun, changed := &Begun{Inputs: slices.Clone(job.Inputs)}, map[int]bool{}
	for i, before := range f.begun.Inputs {
		begun.Inputs[i].Splits = before.Splits
		for split := before.Splits[0]; split <= before.Splits[1] && !before.isSame(job.Inputs[i]); split++ {
			changed[split] = true
		}
	}
	// What was skipped might now be taken.
	admitsMore := f.begun.admitsLess(job.Settings)
	var last document.Position
	names := slices.DeleteFunc(slices.Clone(f.names), func(name string) bool { return !recordName.MatchString(name) })
	for stored, err := range storage.Each(names, storage.IsRemote(f.path), func(name string) (storedRecord, error) { return readRecord(ctx, storage.Join(f.path, name)) }) {
		r, whole := stored.ShardRecord, false
		if err == nil {
			whole, err = f.hasFiles(ctx, r.Shard)
		}
		if err != nil && !errors.Is(err, errBadRecord) {
			return nil, err
		}
		if admitsMore && r.Skipped > 0 {
			changed[r.First.Split] = true // from here on, since the later shards would shift
		}
		for split := r.First.Split; split <= r.Last.Split && whole; split++ {
			whole = !changed[split] && begun.Inputs[0].Splits[0] <= split && split < f.begun.NextSplit()
		}
		if whole && (r.First.Sequence == 1 || r.First.Split == last.Split && r.First.Sequence == last.Sequence+1) {
			begun.Done, last = append(begun.Done, r), r.Last
		} else if whole {
			begun.Ahead = append(begun.Ahead, r)
		}
	}
	if admitsMore {
		begun.Ahead = nil // nothing says what was skipped in the gaps
	}
	if job.Entangled && (len(changed) > 0 || admitsMore) {
		begun.Done, begun.Ahead = nil, nil
	}
	begun.HasCodebook = f.has(codebookName) && (len(begun.Done)+len(begun.Ahead) > 0 || len(changed) == 0 && !admitsMore)
	begun.identical = len(changed) == 0 && !admitsMore
	begun.HasVocabulary, begun.resumed = begun.identical && f.has(VocabularyName), true
	if job.Options["format"] == Pack && !f.has(codebookName) {
		begun.Done, begun.Ahead, begun.identical = nil, nil, false
	}
	return begun, nil
}

// hasFiles reports whether a shard that has a record got as far as its own name.
func (f *usedFolder) hasFiles(ctx context.Context, shard Shard) (bool, error) {
	if shard.Documents == 0 {
		return true, nil
	}
	for _, file := range shard.allFiles() {
		if !f.has(file.Name) {
			return false, nil
		}
		if info, err := storage.Stat(ctx, storage.Join(f.path, file.Name)); err != nil || info.Size != file.Bytes {
			return false, err
		}
	}
	return true, nil
}
