package storage

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	gcs "cloud.google.com/go/storage"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
	"github.com/googleapis/gax-go/v2"
	"gocloud.dev/blob"
	"gocloud.dev/blob/gcsblob"
	"gocloud.dev/blob/s3blob"
	"google.golang.org/api/option"
	googlehttp "google.golang.org/api/transport/http"
)

// The clients try a request so many times, with growing pauses that come to about ten seconds.
const (
	attempts     = 10
	firstPause   = 100 * time.Millisecond
	longestPause = 4 * time.Second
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

// tuneTransport has a request that is never answered fail, so that it is tried again.
func tuneTransport(t *http.Transport) {
	t.ResponseHeaderTimeout = stallLimit
	t.MaxIdleConnsPerHost = 64
}

func openGCS(ctx context.Context, name string) (*blob.Bucket, error) {
	base := http.DefaultTransport.(*http.Transport).Clone()
	access := option.WithScopes(gcs.ScopeFullControl)
	tuneTransport(base)
	if os.Getenv("STORAGE_EMULATOR_HOST") != "" {
		access = option.WithoutAuthentication() // as the client would, with a transport of its own
	}
	var client *gcs.Client
	transport, err := googlehttp.NewTransport(ctx, base, access)
	if err == nil {
		client, err = gcs.NewClient(ctx, option.WithHTTPClient(&http.Client{Transport: transport})) // with JSON reads, it would refuse ReadCompressed
	}
	if err != nil {
		return nil, fmt.Errorf("there are no credentials for Google Cloud (%w); run gcloud auth application-default login, or set GOOGLE_APPLICATION_CREDENTIALS", err)
	}
	// By default a write is not tried again. Ours may be, since it gives the same bytes.
	client.SetRetry(gcs.WithPolicy(gcs.RetryAlways), gcs.WithMaxAttempts(attempts), gcs.WithBackoff(gax.Backoff{Initial: firstPause, Max: longestPause, Multiplier: 2}))
	return gcsblob.OpenBucket(ctx, nil, name, &gcsblob.Options{Client: client})
}

func openS3(ctx context.Context, name string) (*blob.Bucket, error) {
	transport := config.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(tuneTransport))
	settings, err := config.LoadDefaultConfig(ctx, transport, config.WithDefaultRegion("us-east-1"), config.WithLogger(logging.Nop{}), config.WithRetryer(func() aws.Retryer {
		return retry.NewStandard(func(o *retry.StandardOptions) {
			o.MaxAttempts, o.RateLimiter = attempts, ratelimit.None
			o.Backoff = retry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) { return pause(attempt), nil })
		})
	}))
	if err == nil {
		_, err = settings.Credentials.Retrieve(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("there are no credentials for S3 (%w); set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", err)
	}
	// Servers other than Amazon's seldom have a host name for each bucket.
	client := s3.NewFromConfig(settings, func(o *s3.Options) { o.UsePathStyle = o.BaseEndpoint != nil })
	return s3blob.OpenBucket(ctx, client, name, &s3blob.Options{RequestChecksumCalculation: settings.RequestChecksumCalculation})
}

// pause returns how long to wait after an attempt, counted from 1, has failed.
func pause(attempt int) time.Duration {
	longest := min(firstPause<<min(attempt-1, attempts), longestPause)
	return (&gax.Backoff{Initial: longest, Max: longest}).Pause()
}
