package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"sync/atomic"

	gcs "cloud.google.com/go/storage"
	"github.com/aws/smithy-go"
	"gocloud.dev/gcerrors"
	"google.golang.org/api/googleapi"
)

// ErrStore marks a fault of an object store or of the network, as opposed to a fault in the data.
var ErrStore = errors.New("the object store has failed")

// A storeError does not wrap its cause, so that no reader takes a lost connection for the end of a file.
type storeError struct{ text string }

func (e storeError) Error() string { return e.text }

func (storeError) Is(target error) bool { return target == ErrStore }

type noObject struct{}

func (noObject) Error() string { return "no such object or folder" }

func (noObject) Is(target error) bool { return target == fs.ErrNotExist }

type faultKey struct{}

// NotingFaults returns a context, and a function that returns the first fault of an object store under it.
// A decoder may take such a fault for damage, or pass over it, so ask before believing either its error or its result.
func NotingFaults(ctx context.Context) (_ context.Context, first func() error) {
	noted := new(atomic.Pointer[error])
	return context.WithValue(ctx, faultKey{}, noted), func() error { return *cmp.Or(noted.Load(), new(error)) }
}

func noteFault(ctx context.Context, path string, cause error) error {
	var err error = &Error{path, cause}
	if noted, found := ctx.Value(faultKey{}).(*atomic.Pointer[error]); found {
		noted.CompareAndSwap(nil, &err)
	}
	return err
}

// An answer is what a client's error says of a failed request.
type answer struct {
	status   int // 0 if the store has not answered
	cause    string
	noBucket bool
}

func answerOf(err error) answer {
	if err == nil {
		return answer{}
	}
	a := answer{cause: cmp.Or(errors.Unwrap(err), err).Error(), noBucket: errors.Is(err, gcs.ErrBucketNotExist)}
	if response, found := errors.AsType[interface {
		error
		HTTPStatusCode() int
	}](err); found {
		a.status = response.HTTPStatusCode()
	}
	if amazon, found := errors.AsType[smithy.APIError](err); found {
		a.cause = strings.TrimSuffix(amazon.ErrorCode()+": "+amazon.ErrorMessage(), ": ")
		a.noBucket = amazon.ErrorCode() == "NoSuchBucket"
	} else if google, found := errors.AsType[*googleapi.Error](err); found {
		a.status = google.Code
		a.cause = cmp.Or(google.Message, http.StatusText(google.Code))
	}
	return a
}

func (a answer) String() string {
	if a.status == 0 {
		return fmt.Sprintf("the store cannot be reached (%.300s)", a.cause)
	}
	return fmt.Sprintf("the store answers with status %d (%.300s)", a.status, a.cause)
}

func isForbidden(err error) bool { return answerOf(err).status == http.StatusForbidden }

// explain turns a client's error into one with a cause and a remedy. It goes by the status, since gocloud.dev also calls a refusal or a wrong region "not found".
func explain(ctx context.Context, path string, err error) error {
	if err == nil || ctx.Err() != nil {
		return withPath(path, cmp.Or(ctx.Err(), err))
	}
	a := answerOf(err)
	root, _ := Split(path)
	bucket, _ := parseAddress(root) // it was checked when the client was made
	cause, remedy := a.String(), "run the command again once that is put right"
	switch {
	case a.noBucket:
		cause = "there is no such bucket"
		remedy = "check its name, or create it"
	case a.status == http.StatusNotFound || a.status == 0 && gcerrors.Code(err) == gcerrors.NotFound:
		return &Error{path, noObject{}}
	case a.status == http.StatusMovedPermanently:
		cause = "the bucket is in another region or at another endpoint"
		remedy = "set AWS_REGION or AWS_ENDPOINT_URL to that"
	case a.status == http.StatusUnauthorized || a.status == http.StatusForbidden:
		cause = fmt.Sprintf("access is refused (%.300s)", a.cause)
		remedy = bucket.remedyForRefusal()
	case a.status == http.StatusBadRequest && strings.Contains(strings.ToLower(a.cause), "requester pays"): // as Google's store says it
		remedy = "to accept the charges, write " + bucket.asRequesterPays()
	case a.status == http.StatusTooManyRequests || a.status == http.StatusServiceUnavailable:
		remedy = "run the command again later, or with fewer workers"
	case a.status == 0:
		remedy = "check the network and the endpoint, and run the command again"
	}
	return noteFault(ctx, path, storeError{cause + "; " + remedy})
}
