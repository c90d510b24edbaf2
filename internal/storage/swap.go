package storage

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"syscall"

	gcs "cloud.google.com/go/storage"
	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager"

	"github.com/corpuspack/corpuspack/internal/commit"
)

// maxSnapshot is the most of a file that a [Snapshot] holds.
const maxSnapshot = 64 << 10

// A Snapshot is a small file as it was at one moment. The zero value stands for no file.
type Snapshot struct {
	Exists bool
	Data   []byte

	etag       string // in S3
	generation int64  // in Google's store
}

// Errors of [Swap].
var (
	ErrConflict  = errors.New("another process has changed it")
	ErrForbidden = errors.New("the credentials do not allow writing")
)

// ReadSnapshot reads a small file that other processes may be replacing or removing.
func ReadSnapshot(ctx context.Context, path string) (Snapshot, error) {
	s, err := storeOf(path).snapshot(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return Snapshot{}, nil
	}
	return s, err
}

// Swap writes a small file, if it is still as a snapshot shows it. Otherwise it fails with [ErrConflict].
// It may also do so when the write has worked and was sent twice, so read the file again to see who has won.
//
// A disk cannot compare and write in one step, so there the caller must hold a [Lock].
// Swap does not ask the context's guard.
func Swap(ctx context.Context, path string, old Snapshot, data []byte) error {
	return storeOf(path).swap(ctx, path, old, data)
}

func (disk) snapshot(_ context.Context, path string) (Snapshot, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // opening a pipe would wait
	if err != nil {
		return Snapshot{}, explainMissing(path, err)
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxSnapshot))
	return Snapshot{Exists: true, Data: data}, withPath(path, err)
}

func (disk) swap(ctx context.Context, path string, _ Snapshot, data []byte) error {
	return commit.File(ctx, path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

func (buckets) snapshot(ctx context.Context, path string) (Snapshot, error) {
	ctx, _ = NotingFaults(ctx) // a change is no fault here, so the caller's context must not note it
	for attempt := 1; ; attempt++ {
		o, err := findObject(ctx, path)
		if err != nil {
			return Snapshot{}, err
		}
		data := make([]byte, min(o.info.Size, maxSnapshot))
		if _, err = o.ReadAt(data, 0); !errors.Is(err, ErrChanged) || attempt == defaultAttempts {
			return Snapshot{true, data, o.etag, o.generation}, err
		}
	}
}

func (buckets) swap(ctx context.Context, path string, old Snapshot, data []byte) error {
	bucket, key, err := bucketOf(ctx, path)
	if err != nil {
		return err
	}
	upload := func(ifNotExist bool, old Snapshot) error {
		options := uploadOptions(path, old)
		options.CacheControl = "no-store"
		options.IfNotExist = ifNotExist
		return bucket.Upload(ctx, key, bytes.NewReader(data), options)
	}
	err = upload(!old.Exists, old)
	// Some servers that speak S3 have no conditional writes. The caller has just read the file, which is the next best thing.
	if answerOf(err).status == http.StatusNotImplemented {
		err = upload(false, Snapshot{})
	}
	a := answerOf(err)
	isGone := a.status == http.StatusNotFound && old.Exists && !a.noBucket
	switch {
	case a.status == http.StatusPreconditionFailed || a.status == http.StatusConflict || isGone:
		return fmt.Errorf("%s: %w", path, ErrConflict)
	case a.status == http.StatusUnauthorized || a.status == http.StatusForbidden:
		return cmp.Or(ctx.Err(), error(forbidden{explain(ctx, path, err)}))
	}
	return explain(ctx, path, err)
}

// require makes an upload fail unless it replaces this very version. It does nothing for the zero value.
func (s Snapshot) require(as func(any) bool) {
	var request *transfermanager.UploadObjectInput
	var handle **gcs.ObjectHandle
	switch {
	case !s.Exists:
	case as(&request):
		request.IfMatch = &s.etag
	case as(&handle):
		*handle = (*handle).If(gcs.Conditions{GenerationMatch: s.generation})
	}
}

// A forbidden is an [ErrForbidden] in the store's own words.
type forbidden struct{ error }

func (f forbidden) Unwrap() []error { return []error{f.error, ErrForbidden} }
