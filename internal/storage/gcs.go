package storage

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"sync/atomic"
	"syscall"

	gcs "cloud.google.com/go/storage"
	"github.com/googleapis/gax-go/v2"
	"gocloud.dev/blob"
	"gocloud.dev/blob/gcsblob"
	"google.golang.org/api/option"
	googlehttp "google.golang.org/api/transport/http"
)

func openGCS(ctx context.Context, a address) (*blob.Bucket, error) {
	var client *gcs.Client
	transport, err := newGCSTransport(ctx, a)
	if err == nil {
		options := []option.ClientOption{option.WithHTTPClient(&http.Client{Transport: transport})} // with JSON reads, it would refuse ReadCompressed
		if a.anonymous {
			options = append(options, option.WithoutAuthentication()) // or it would still search for credentials
		}
		client, err = gcs.NewClient(ctx, options...)
	}
	if err != nil {
		return nil, fmt.Errorf("there are no credentials for Google Cloud (%w); run gcloud auth application-default login, or set GOOGLE_APPLICATION_CREDENTIALS, or for a public bucket write %s", err, a.asAnonymous())
	}
	client.SetRetry(
		gcs.WithPolicy(gcs.RetryAlways), // by default a write is not tried again; ours may be, since it gives the same bytes
		gcs.WithBackoff(gax.Backoff{Initial: firstPause, Max: longestPause, Multiplier: 2}),
		gcs.WithErrorFuncWithContext(func(err error, request *gcs.RetryContext) bool {
			// An upload has no RetryContext. It has its own function, from limitGCSUploadRetries.
			return request != nil && shouldRetryGCS(a.path, request.Attempt, err)
		}),
	)
	return gcsblob.OpenBucket(ctx, nil, a.name, &gcsblob.Options{Client: client})
}

func newGCSTransport(ctx context.Context, a address) (http.RoundTripper, error) {
	tuned := http.DefaultTransport.(*http.Transport).Clone()
	tuneTransport(tuned)
	base := gcsTransport{tuned, a.billingProject}
	// For an emulator the client would leave out credentials too, if it had a transport of its own.
	if a.anonymous || os.Getenv("STORAGE_EMULATOR_HOST") != "" {
		return googlehttp.NewTransport(ctx, base, option.WithoutAuthentication())
	}
	return googlehttp.NewTransport(ctx, base, option.WithScopes(gcs.ScopeFullControl))
}

// A gcsTransport refuses the requests that [withoutReconnecting] or the guard rules out, and names the project that pays.
// The client's own way to name that, BucketHandle.UserProject, cannot be reached through gocloud.dev.
type gcsTransport struct {
	base           http.RoundTripper
	billingProject string // empty unless the requester pays
}

func (t gcsTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if connected, isDownload := r.Context().Value(connectedKey{}).(*atomic.Bool); isDownload && connected.Load() {
		return nil, errCut
	}
	if t.billingProject != "" {
		r = r.Clone(r.Context())
		r.Header.Set("X-Goog-User-Project", t.billingProject)
	}
	return guardedSender(t.base.RoundTrip).Do(r)
}

type connectedKey struct{}

var errCut = errors.New("the connection has ended early")

// withoutReconnecting returns a context for one download. Once connected is set, its requests fail with errCut.
// Google's client asks again for a download that is cut, with no pause and no limit. A [download] has both.
func withoutReconnecting(ctx context.Context) (_ context.Context, connected *atomic.Bool) {
	connected = new(atomic.Bool)
	return context.WithValue(ctx, connectedKey{}, connected), connected
}

func shouldRetryGCS(bucket string, failures int, err error) bool {
	isTransient := gcs.ShouldRetry(err) || isLostConnection(err)
	if failures >= defaultAttempts || !isTransient {
		return false
	}
	warnOfRetry(bucket, failures, defaultAttempts, err)
	return true
}

// http2Failure matches a reset stream, and a connection that the server has given up. net/http does not export those errors.
var http2Failure = regexp.MustCompile(`^(stream error|connection error|http2): `)

// isLostConnection reports the failures of the network that Google's client does not try again, though Amazon's does.
func isLostConnection(err error) bool {
	request, wasSent := errors.AsType[*url.Error](err)
	if !wasSent {
		return false
	}
	hasNoRoute := errors.Is(err, syscall.ENETUNREACH) || errors.Is(err, syscall.EHOSTUNREACH)
	return hasNoRoute || http2Failure.MatchString(request.Err.Error())
}

// limitGCSUploadRetries gives each request of an upload as many attempts as any other request has. The client counts
// none there: it would retry a small upload for ever, and give up on a chunk of a large one after 32 seconds.
// It does nothing to an upload to S3.
func limitGCSUploadRetries(bucket string, as func(any) bool) {
	var handle **gcs.ObjectHandle
	if !as(&handle) {
		return
	}
	failures := 0
	*handle = (*handle).Retryer(gcs.WithErrorFunc(func(err error) bool {
		if err == nil { // the client also asks after each request that has succeeded
			failures = 0
			return false
		}
		failures++
		return shouldRetryGCS(bucket, failures, err)
	}))
	var writer *gcs.Writer
	if as(&writer) { // this makes the writer from the handle, so it has to come second
		writer.ChunkRetryDeadline = math.MaxInt64
	}
}
