package storage

import (
	"context"
	"sync"

	"gocloud.dev/blob"
)

var opened = struct {
	sync.Mutex
	buckets map[string]*blob.Bucket // by path
}{buckets: map[string]*blob.Bucket{}}

// bucketOf returns the client for a path's bucket, and the key. A process keeps its clients.
func bucketOf(ctx context.Context, path string) (bucket *blob.Bucket, key string, err error) {
	root, key := Split(path)
	opened.Lock()
	defer opened.Unlock()
	if opened.buckets[root] == nil {
		if bucket, err = openBucket(context.WithoutCancel(ctx), root); err != nil {
			return nil, "", noteFault(ctx, path, storeError{err.Error()})
		}
		opened.buckets[root] = bucket
	}
	return opened.buckets[root], key, check(ctx, path)
}

func openBucket(ctx context.Context, root string) (*blob.Bucket, error) {
	switch a, err := parseAddress(root); {
	case err != nil:
		return nil, err
	case a.scheme == "gs":
		return openGCS(ctx, a)
	default:
		return openS3(ctx, a)
	}
}
