package layout

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"

	"github.com/corpuspack/corpuspack/internal/storage"
)

// RecordedNames are the visible files, other than shards, that a job writes before its manifest.
// Users have files of these names too, so each gets a hidden record of its content.
var RecordedNames = []string{CodebookName, VocabularyName, SkippedName, DroppedName}

// FileRecordName returns the name of the hidden record of a file.
func FileRecordName(name string) string { return "." + name + ".record" }

// A fileRecord describes the content of one file.
type fileRecord struct {
	Version  int    `json:"version"`
	Bytes    int64  `json:"bytes"`
	Checksum string `json:"checksum"`
}

const fileRecordVersion = 1

// describe returns the record of what write writes to w.
func describe(w io.Writer, write func(io.Writer) error) (r fileRecord, err error) {
	r.Version = fileRecordVersion
	r.Bytes, r.Checksum, err = Measure(w, write)
	return r, err
}

func describeFile(ctx context.Context, path string) (fileRecord, error) {
	file, _, err := storage.Open(ctx, path)
	if err != nil {
		return fileRecord{}, err
	}
	r, err := describe(io.Discard, Writing(bufio.NewReader(file)))
	return r, errors.Join(err, file.Close())
}

func (r fileRecord) commit(ctx context.Context, folder, name string) error {
	return storage.Commit(ctx, storage.Join(folder, FileRecordName(name)), func(w io.Writer) error { return json.NewEncoder(w).Encode(r) })
}

// CommitRecorded commits a file and its record. The record comes first, since it is the proof that the file is the job's.
func CommitRecorded(ctx context.Context, folder, name string, write func(io.Writer) error) error {
	var recordErr error // it names its own file
	err := storage.Commit(ctx, storage.Join(folder, name), func(w io.Writer) error {
		record, err := describe(w, write)
		if err == nil {
			recordErr = record.commit(ctx, folder, name)
		}
		return cmp.Or(err, recordErr)
	})
	return cmp.Or(recordErr, err)
}

// RecordFile commits the record of a file that a job takes over from an earlier one.
func RecordFile(ctx context.Context, folder, name string) error {
	record, err := describeFile(ctx, storage.Join(folder, name))
	if err != nil {
		return err
	}
	return record.commit(ctx, folder, name)
}

// IsRecorded reports whether a file is there, with the content that its record describes.
// The record must be there. If it is not one of ours, the error is [ErrBadRecord].
func IsRecorded(ctx context.Context, folder, name string) (bool, error) {
	stored, err := storage.ReadFile(ctx, storage.Join(folder, FileRecordName(name)))
	if err != nil {
		return false, err
	}
	var record fileRecord
	if err := json.Unmarshal(stored, &record); err != nil || record.Version != fileRecordVersion {
		return false, ErrBadRecord
	}
	found, err := describeFile(ctx, storage.Join(folder, name))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return found == record, err
}

// ErrBadRecord means that a record's file was read, and cannot be used.
var ErrBadRecord = errors.New("the record of a shard is damaged or has another version; run the job again")
