package storage

import (
	"context"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// Tests shorten these.
var StallLimit, FirstPause, LongestPause = &stallLimit, &firstPause, &longestPause

// Pause is the wait after so many failures.
var Pause = pause

// ShouldRetryGCS decides whether a request to Google's store is sent again.
var ShouldRetryGCS = shouldRetryGCS

// DefaultAttempts is how often a request is sent.
const DefaultAttempts = defaultAttempts

// S3Retryer returns the retryer of a bucket's client.
func S3Retryer(ctx context.Context, path string) (aws.Retryer, error) {
	bucket, _, err := bucketOf(ctx, path)
	var client *s3.Client
	if err != nil || !bucket.As(&client) {
		return nil, err
	}
	return client.Options().Retryer, nil
}

// GCSTransport returns what adds the credentials to a bucket's requests.
func GCSTransport(ctx context.Context, bucket string) (http.RoundTripper, error) {
	a, err := parseAddress(bucket)
	if err != nil {
		return nil, err
	}
	return newGCSTransport(ctx, a)
}
