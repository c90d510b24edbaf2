package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithyendpoints "github.com/aws/smithy-go/endpoints"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"gocloud.dev/blob"
	"gocloud.dev/blob/s3blob"
)

func openS3(ctx context.Context, a address) (*blob.Bucket, error) {
	settings, err := config.LoadDefaultConfig(ctx,
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(tuneTransport)),
		config.WithDefaultRegion("us-east-1"),
		config.WithLogger(logging.Nop{}),
	)
	if err != nil {
		return nil, fmt.Errorf("the settings for S3 cannot be used (%w); correct the AWS_ variable or the profile", err)
	}
	if a.anonymous {
		settings.Credentials = aws.AnonymousCredentials{}
	} else if _, err := settings.Credentials.Retrieve(ctx); err != nil {
		return nil, fmt.Errorf("there are no credentials for S3 (%w); set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or for a public bucket write %s", err, a.asAnonymous())
	}
	client := s3.NewFromConfig(settings, func(o *s3.Options) {
		o.UsePathStyle = o.BaseEndpoint != nil // servers other than Amazon's seldom have a host name for each bucket
		o.Retryer = newS3Retryer(a.path, settings)
		o.HTTPClient = guardedSender(o.HTTPClient.Do)
		if a.requesterPays {
			o.APIOptions = append(o.APIOptions, smithyhttp.SetHeaderValue("X-Amz-Request-Payer", "requester"))
		}
		region := &bucketRegion{resolver: o.EndpointResolverV2}
		region.name.Store(o.Region)
		o.EndpointResolverV2 = region
		o.APIOptions = append(o.APIOptions, func(stack *middleware.Stack) error {
			return errors.Join(
				stack.Initialize.Add(middleware.InitializeMiddlewareFunc("DetachAbort", detachAbort), middleware.Before),
				stack.Finalize.Insert(middleware.FinalizeMiddlewareFunc("FollowRegion", region.follow), "Retry", middleware.Before),
			)
		})
	})
	return s3blob.OpenBucket(ctx, client, a.name, &s3blob.Options{RequestChecksumCalculation: settings.RequestChecksumCalculation})
}

// newS3Retryer returns the SDK's retryer for the user's mode and number of attempts, with our pauses.
// It is not given to LoadDefaultConfig, which would then not read those two settings.
func newS3Retryer(bucket string, settings aws.Config) aws.Retryer {
	attempts := cmp.Or(settings.RetryMaxAttempts, defaultAttempts)
	// The SDK knows throttling by a code in the body, which an answer to HEAD lacks, as do those of many other servers.
	isThrottled := func(err error) aws.Ternary {
		if status := answerOf(err).status; status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
			return aws.TrueTernary
		}
		return aws.UnknownTernary
	}
	standard := func(o *retry.StandardOptions) {
		o.MaxAttempts = attempts
		o.RateLimiter = ratelimit.None // the default quota of retries runs out when many requests are throttled at once
		o.Retryables = append(o.Retryables, retry.IsErrorRetryableFunc(isThrottled))
		o.Backoff = retry.BackoffDelayerFunc(func(failures int, err error) (time.Duration, error) {
			warnOfRetry(bucket, failures, attempts, err)
			return pause(failures), nil
		})
	}
	if settings.RetryMode != aws.RetryModeAdaptive {
		return retry.NewStandard(standard)
	}
	return retry.NewAdaptiveMode(func(o *retry.AdaptiveModeOptions) {
		o.StandardOptions = append(o.StandardOptions, standard)
		o.Throttles = append(o.Throttles, retry.IsErrorThrottleFunc(isThrottled))
	})
}

// A bucketRegion sends a bucket's requests to its own region, which it learns from the first that goes to another.
// That takes no extra request when the configured region is right, and no permission on the bucket itself.
type bucketRegion struct {
	resolver s3.EndpointResolverV2
	name     atomic.Value // a string
}

// ResolveEndpoint gives the host of a request, and the region for which it is signed.
func (r *bucketRegion) ResolveEndpoint(ctx context.Context, params s3.EndpointParameters) (smithyendpoints.Endpoint, error) {
	params.Region = new(r.name.Load().(string))
	return r.resolver.ResolveEndpoint(ctx, params)
}

// follow sends a request once more if it has failed with an answer that names another region.
func (r *bucketRegion) follow(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
	tried := r.name.Load()
	out, metadata, err := next.HandleFinalize(ctx, in)
	answer, found := errors.AsType[*smithyhttp.ResponseError](err)
	if !found {
		return out, metadata, err
	}
	// S3 answers 301 to a request at the wrong host, and 400 to one that is only signed for the wrong region.
	redirected := answer.HTTPStatusCode() == http.StatusMovedPermanently || answer.HTTPStatusCode() == http.StatusBadRequest
	named := answer.Response.Header.Get("X-Amz-Bucket-Region")
	if !redirected || named == "" || named == tried {
		return out, metadata, err
	}
	r.name.Store(named)
	if err := in.Request.(*smithyhttp.Request).RewindStream(); err != nil {
		return out, metadata, err
	}
	return next.HandleFinalize(ctx, in)
}

// timeToAbort limits how long a failed or interrupted upload may take to remove its parts.
const timeToAbort = 10 * time.Second

// aborts is held for reading by each abort that is under way.
var aborts sync.RWMutex

// detachAbort lets the abort of a multipart upload outlive the upload's context, on which the SDK would send it.
// Parts that are left behind are billed. The SDK's own setting for this, FailTimeout, cannot be reached through gocloud.dev.
func detachAbort(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
	if _, isAbort := in.Parameters.(*s3.AbortMultipartUploadInput); !isAbort {
		return next.HandleInitialize(ctx, in)
	}
	aborts.RLock()
	defer aborts.RUnlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeToAbort)
	defer cancel()
	return next.HandleInitialize(ctx, in)
}

// WaitForAborts waits, for ten seconds at most, for the uploads that are removing their parts.
// Call it before ending a process that has been interrupted.
func WaitForAborts() {
	aborts.Lock()
	defer aborts.Unlock()
}
