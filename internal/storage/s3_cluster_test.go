//go:build cluster

package storage_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/internal/testing/servers"
)

func TestClusterFindsTheRegionOfEachBucket(t *testing.T) {
	s := servers.Stores(t)[0]
	buckets := []struct {
		path, region string
		status       int
	}{
		{s.NewBucket(t), "us-east-1", http.StatusMovedPermanently},
		{s.NewBucket(t), "eu-west-1", http.StatusMovedPermanently},
		{s.NewBucket(t), "ap-east-1", http.StatusBadRequest},
	}
	t.Setenv("AWS_MAX_ATTEMPTS", "1") // a redirect is not an attempt
	var redirects atomic.Int64
	s.Misbehave(t, func(r *http.Request) servers.Fault {
		for _, b := range buckets {
			if strings.HasPrefix("s3:/"+r.URL.Path+"/", b.path+"/") && !strings.Contains(r.Header.Get("Authorization"), "/"+b.region+"/s3/") {
				redirects.Add(1)
				return servers.Fault{Status: b.status, Header: http.Header{"X-Amz-Bucket-Region": {b.region}}}
			}
		}
		return servers.Fault{}
	})
	// The first request to one bucket has no body, and that to the other has one, which must be sent again.
	if names, err := storage.List(t.Context(), buckets[1].path); err != nil || len(names) != 0 {
		t.Errorf("got %q: %v", names, err)
	}
	for _, b := range buckets {
		servers.Put(t, b.path+"/a", b.region)
	}
	for _, b := range buckets {
		checkHolds(t, b.path+"/a", b.region)
	}
	if redirects.Load() != 2 {
		t.Errorf("%d requests went to the wrong region, want one for each of two buckets", redirects.Load())
	}

	s.Misbehave(t, func(*http.Request) servers.Fault {
		region := fmt.Sprint("region-", redirects.Add(1))
		return servers.Fault{Status: http.StatusMovedPermanently, Header: http.Header{"X-Amz-Bucket-Region": {region}}}
	})
	if _, err := storage.Stat(t.Context(), buckets[0].path+"/a"); !strings.Contains(fmt.Sprint(err), "another region") {
		t.Errorf("endless redirects give %v", err)
	}
}

func TestClusterAbortsAnUnfinishedUpload(t *testing.T) {
	s := servers.Stores(t)[0]
	settings, err := config.LoadDefaultConfig(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, cause := range []error{context.Canceled, io.ErrNoProgress} {
		bucket := s.NewBucket(t)
		unfinished := func() int {
			listed, err := s3.NewFromConfig(settings).ListMultipartUploads(t.Context(), &s3.ListMultipartUploadsInput{Bucket: new(strings.TrimPrefix(bucket, "s3://"))})
			if err != nil {
				t.Fatal(err)
			}
			return len(listed.Uploads)
		}
		ctx, interrupt := context.WithCancel(t.Context())
		err := storage.Commit(ctx, bucket+"/a", func(w io.Writer) error {
			if _, err := io.WriteString(w, noise(largeSize)); err != nil || unfinished() != 1 {
				t.Errorf("the upload has not begun: %v", err)
			}
			if errors.Is(cause, context.Canceled) {
				interrupt()
				return nil
			}
			return cause
		})
		interrupt()
		if left := unfinished(); !errors.Is(err, cause) || left != 0 {
			t.Errorf("got %v, want %v, and %d uploads are left", err, cause, left)
		}
	}
}
