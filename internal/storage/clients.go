package storage

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"gocloud.dev/blob"
)

var opened struct {
	sync.Mutex
	buckets map[string]*blob.Bucket // by path
}

// bucketOf returns the client for a path's bucket, and the key. A process keeps its clients.
func bucketOf(ctx context.Context, path string) (bucket *blob.Bucket, key string, err error) {
	root, key := Split(path)
	opened.Lock()
	defer opened.Unlock()
	if opened.buckets[root] == nil {
		if bucket, err = openBucket(context.WithoutCancel(ctx), root); err != nil {
			return nil, "", noteFault(ctx, path, storeError{err.Error()})
		}
		if opened.buckets == nil {
			opened.buckets = map[string]*blob.Bucket{}
		}
		opened.buckets[root] = bucket
	}
	return opened.buckets[root], key, check(ctx, path)
}

func openBucket(ctx context.Context, root string) (*blob.Bucket, error) {
	switch scheme, name, found := strings.Cut(root, "://"); {
	case !found:
		return nil, fmt.Errorf("a slash is missing; write %s", strings.Replace(root, ":/", "://", 1))
	case scheme != "gs" && scheme != "s3":
		return nil, fmt.Errorf("%s:// is not supported; give a local path, or one that starts with gs:// or s3://", scheme)
	case name == "" || strings.ContainsAny(name, "*?[{"):
		return nil, fmt.Errorf("the bucket must be named in full, as in %s://bucket/folder", scheme)
	case scheme == "gs":
		return openGCS(ctx, name)
	default:
		return openS3(ctx, name)
	}
}
