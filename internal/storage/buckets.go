package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	gcs "cloud.google.com/go/storage"
	"gocloud.dev/blob"

	"github.com/corpuspack/corpuspack/internal/mmap"
)

// buckets are the object stores. A folder there is a prefix that some key has.
type buckets struct{}

// writtenAt returns a time that is the same in a listing and for one object, and that only a new write changes.
func writtenAt(modified time.Time, as func(any) bool) time.Time {
	if attrs := new(gcs.ObjectAttrs); as(attrs) {
		return attrs.Created.UTC() // the other time follows changes of storage class too
	}
	return modified.UTC().Truncate(time.Second)
}

func (b buckets) stat(ctx context.Context, path string) (Info, error) {
	if info, found := listingsOf(ctx).Load(path); found {
		return info.(Info), check(ctx, path)
	}
	o, err := findObject(ctx, path)
	// Some tools mark a folder with an empty object.
	if errors.Is(err, fs.ErrNotExist) || err == nil && o.info.Size == 0 {
		if isFolder, err := b.isFolder(ctx, path); isFolder || err != nil {
			return Info{Kind: Folder}, err
		}
	}
	return o.info, err
}

func (buckets) isFolder(ctx context.Context, path string) (bool, error) {
	bucket, key, err := bucketOf(ctx, path)
	if err != nil {
		return false, err
	}
	first, _, err := bucket.ListPage(ctx, blob.FirstPageToken, 1, &blob.ListOptions{Prefix: prefixOf(key)})
	return len(first) > 0 || key == ".", explain(ctx, path, err)
}

func (b buckets) open(ctx context.Context, path string) (File, Info, error) {
	o, err := findObject(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		if isFolder, _ := b.isFolder(ctx, path); isFolder {
			err = &Error{path, syscall.EISDIR}
		}
	}
	if err != nil {
		return nil, Info{}, err
	}
	return &openObject{object: o}, o.info, nil
}

func (buckets) ranges(ctx context.Context, path string) (io.ReaderAt, Info, error) {
	o, err := findObject(ctx, path)
	return o, o.info, err
}

func (buckets) mapFile(ctx context.Context, path string) (data []byte, release func() error, err error) {
	o, err := findObject(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	whole := &download{object: o, end: o.info.Size}
	defer whole.close()
	copied, err := os.CreateTemp("", ".corpuspack-*.tmp")
	if err == nil {
		defer func() { _ = os.Remove(copied.Name()) }() // the mapping outlasts the name
		_, err = io.Copy(copied, whole)
		err = cmp.Or(err, copied.Close())
	}
	var unmap func() error
	if err == nil {
		data, unmap, err = mmap.Open(copied.Name())
	}
	if _, fromDisk := errors.AsType[*fs.PathError](err); fromDisk {
		return nil, nil, fmt.Errorf("%s: it cannot be copied to a temporary file (%w); check that folder's permissions and free space", path, err)
	} else if err != nil {
		return nil, nil, err
	}
	return data, func() error {
		defer func() { _ = os.Remove(copied.Name()) }() // Windows cannot remove a file while it is mapped
		return unmap()
	}, nil
}

// commit needs no temporary name, since an object appears only when its upload is complete.
func (buckets) commit(ctx context.Context, path string, write func(io.Writer) error) error {
	bucket, key, err := bucketOf(ctx, path)
	if err != nil {
		return err
	}
	change := beginChange(ctx)
	defer change.abort(nil)
	options := uploadOptions(path, Snapshot{})
	options.MaxConcurrency = 2
	upload, err := bucket.NewWriter(change.ctx, key, options)
	if err != nil {
		return explain(ctx, path, err)
	}
	out := &watchedWriter{Writer: upload}
	if err = write(out); err == nil {
		err = check(ctx, path)
	}
	if err != nil && out.err == nil {
		change.abort(nil) // or closing would make an object of what has been written
		_ = upload.Close()
		return &Error{path, err}
	}
	err = cmp.Or(upload.Close(), out.err)
	if refusal := change.refusal(); refusal != nil {
		return &Error{path, refusal}
	}
	return explain(ctx, path, err)
}

// uploadOptions returns the options for an upload that must replace the version in a snapshot. A zero snapshot sets no condition.
func uploadOptions(path string, old Snapshot) *blob.WriterOptions {
	root, key := Split(path)
	options := &blob.WriterOptions{ContentType: "application/octet-stream"}
	if strings.HasSuffix(key, ".json") {
		options.ContentType = "application/json"
	}
	options.BeforeWrite = func(as func(any) bool) error {
		old.require(as)
		limitGCSUploadRetries(root, as)
		return nil
	}
	return options
}

// A watchedWriter tells an upload's own error from that of what writes to it.
type watchedWriter struct {
	io.Writer
	err error
}

func (w *watchedWriter) Write(p []byte) (n int, _ error) {
	if w.err == nil {
		n, w.err = w.Writer.Write(p)
	}
	return n, w.err
}

// remove takes a missing object for success, since a request may be repeated after it has worked.
func (buckets) remove(ctx context.Context, path string) error {
	bucket, key, err := bucketOf(ctx, path)
	if err != nil {
		return err
	}
	change := beginChange(ctx)
	defer change.abort(nil)
	err = bucket.Delete(change.ctx, key)
	if refusal := change.refusal(); refusal != nil {
		return &Error{path, refusal}
	}
	if isForbidden(err) && isUnlisted(ctx, bucket, key) {
		return nil
	}
	if err = explain(ctx, path, err); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (buckets) files(ctx context.Context, folder string) fs.FS { return bucketFS{ctx, folder} }
