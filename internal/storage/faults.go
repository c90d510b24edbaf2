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

// ErrStore marks a fault of an object store or of the way to it, which is none of the data's.
var ErrStore = errors.New("the object store has failed")

// A storeError does not wrap its cause, lest a reader take a lost connection for the end of a file.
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
	err := fmt.Errorf("%s: %w", path, cause)
	if noted, found := ctx.Value(faultKey{}).(*atomic.Pointer[error]); found {
		noted.CompareAndSwap(nil, &err)
	}
	return err
}

// explain words a client's error. It goes by the status, since gocloud.dev also calls a refusal or a wrong region "not found".
func explain(ctx context.Context, path string, err error) error {
	if err == nil || ctx.Err() != nil {
		return plain(path, cmp.Or(ctx.Err(), err))
	}
	status, cause := 0, cmp.Or(errors.Unwrap(err), err).Error()
	noBucket := errors.Is(err, gcs.ErrBucketNotExist)
	if response, found := errors.AsType[interface {
		error
		HTTPStatusCode() int
	}](err); found {
		status = response.HTTPStatusCode()
	}
	if answer, found := errors.AsType[smithy.APIError](err); found {
		cause = strings.TrimSuffix(answer.ErrorCode()+": "+answer.ErrorMessage(), ": ")
		noBucket = answer.ErrorCode() == "NoSuchBucket"
	} else if answer, found := errors.AsType[*googleapi.Error](err); found {
		status = answer.Code
		cause = cmp.Or(answer.Message, http.StatusText(answer.Code))
	}
	var remedy string
	switch {
	case noBucket:
		cause = "there is no such bucket"
		remedy = "check its name, or create it"
	case status == http.StatusNotFound || status == 0 && gcerrors.Code(err) == gcerrors.NotFound:
		return fmt.Errorf("%s: %w", path, noObject{})
	case status == http.StatusMovedPermanently:
		cause = "the bucket is in another region"
		remedy = "set AWS_REGION to that"
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		cause = fmt.Sprintf("access is refused (%.300s)", cause)
		remedy = "check the credentials, and that they may list, read and write here"
	case status == 0:
		cause = fmt.Sprintf("the store cannot be reached (%.300s)", cause)
		remedy = "check the network and the endpoint, and run the command again"
	default:
		cause = fmt.Sprintf("the store answers with status %d (%.300s)", status, cause)
		remedy = "run the command again once that is put right"
	}
	return noteFault(ctx, path, storeError{cause + "; " + remedy})
}
