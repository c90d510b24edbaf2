package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	gcs "cloud.google.com/go/storage"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"
)

// An object is one version of what is at a remote path. Reading it fails once that has been replaced.
type object struct {
	ctx    context.Context
	path   string
	bucket *blob.Bucket
	key    string
	info   Info

	etag       string // in S3
	generation int64  // in Google's store
}

func findObject(ctx context.Context, path string) (o *object, err error) {
	o = &object{ctx: ctx, path: path}
	if o.bucket, o.key, err = bucketOf(ctx, path); err != nil {
		return o, err
	} else if o.key == "." {
		return o, &Error{path, noObject{}}
	}
	attrs, err := o.bucket.Attributes(ctx, o.key)
	if isForbidden(err) && isUnlisted(ctx, o.bucket, o.key) {
		return o, &Error{path, noObject{}}
	} else if err != nil {
		return o, explain(ctx, path, err)
	}
	o.info = Info{Kind: Regular, Size: attrs.Size, Modified: writtenAt(attrs.ModTime, attrs.As)}
	o.etag = attrs.ETag
	if google := new(gcs.ObjectAttrs); attrs.As(google) {
		o.generation = google.Generation
	}
	return o, nil
}

// pin makes a request fail unless the object is still this version.
func (o *object) pin(as func(any) bool) error {
	var request *s3.GetObjectInput
	var handle **gcs.ObjectHandle
	if as(&request) {
		request.IfMatch = &o.etag
	} else if as(&handle) {
		// Otherwise an object that is marked as gzip would come decompressed, and whole.
		*handle = (*handle).Generation(o.generation).ReadCompressed(true)
	}
	return nil
}

// ReadAt fetches exactly the bytes that are asked for.
func (o *object) ReadAt(p []byte, offset int64) (int, error) {
	d := &download{object: o, at: offset, end: min(offset+int64(len(p)), o.info.Size)}
	defer d.close()
	return d.fill(p)
}

// maxCuts is how often in a row a download may be cut before any byte has come.
const maxCuts = 10

// A download is the bytes of an object from at up to end. If its connection is cut, it goes on from where it was.
type download struct {
	*object
	at, end int64

	body     *blob.Reader
	hangUp   context.CancelFunc
	failures int // since bytes last came
}

func (d *download) Read(p []byte) (int, error) {
	for d.at < d.end && len(p) > 0 {
		if d.body == nil {
			if err := d.connect(); err != nil {
				return 0, err
			}
		}
		watchdog := time.AfterFunc(stallLimit, d.hangUp)
		n, err := d.body.Read(p[:min(int64(len(p)), d.end-d.at)])
		if !watchdog.Stop() && err != nil {
			err = os.ErrDeadlineExceeded // the client only says that the request was cancelled
		} else if errors.Is(err, errCut) {
			err = errCut // without the URL of the request that was not sent
		}
		d.at += int64(n)
		if err != nil {
			d.close()
		}
		if n > 0 {
			d.failures = 0
			return n, nil
		} else if err != nil {
			if err := d.waitToRetry(err); err != nil {
				return 0, err
			}
		}
	}
	if d.at < d.end {
		return 0, nil
	}
	return 0, io.EOF
}

func (d *download) connect() error {
	if err := check(d.ctx, d.path); err != nil {
		return err
	}
	ctx, hangUp := context.WithCancel(d.ctx)
	ctx, connected := withoutReconnecting(ctx)
	body, err := d.bucket.NewRangeReader(ctx, d.key, d.at, d.end-d.at, &blob.ReaderOptions{BeforeRead: d.pin})
	connected.Store(true)
	d.body, d.hangUp = body, hangUp
	if err != nil {
		hangUp()
	}
	replaced := gcerrors.Code(err) == gcerrors.FailedPrecondition || err == nil && body.Size() != d.info.Size
	if !replaced {
		err = explain(d.ctx, d.path, err) // the client has tried again by itself
	}
	if replaced || errors.Is(err, fs.ErrNotExist) {
		d.close()
		return noteFault(d.ctx, d.path, ErrChanged)
	}
	return err
}

func (d *download) waitToRetry(cause error) error {
	d.failures++
	if d.failures == maxCuts {
		return noteFault(d.ctx, d.path, storeError{fmt.Sprintf("the download was cut %d times at byte %d (%.300v); check the network, and run the command again", maxCuts, d.at, cause)})
	}
	if d.ctx.Err() == nil {
		bucket, _ := Split(d.path)
		warnOfRetry(bucket, d.failures, maxCuts, cause)
	}
	select {
	case <-time.After(pause(d.failures)):
		return nil
	case <-d.ctx.Done():
		return d.ctx.Err()
	}
}

// fill reads as [io.ReaderAt] does.
func (d *download) fill(p []byte) (int, error) {
	n, err := io.ReadFull(d, p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

func (d *download) close() {
	if d.body != nil {
		_ = d.body.Close()
		d.hangUp()
		d.body = nil
	}
}
