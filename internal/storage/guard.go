package storage

import (
	"context"
	"net/http"
)

type guardKey struct{}

// WithGuard returns a context under which [Commit] and [Remove] call allow, and change nothing if it fails.
// They call it as late as they can: just before a rename, and before each attempt at a request that changes an object.
func WithGuard(ctx context.Context, allow func(context.Context) error) context.Context {
	return context.WithValue(ctx, guardKey{}, allow)
}

// checkGuard calls the function that was given to [WithGuard], if there is one.
func checkGuard(ctx context.Context) error {
	if allow, found := ctx.Value(guardKey{}).(func(context.Context) error); found {
		return allow(ctx)
	}
	return nil
}

type changeKey struct{}

// A change is one upload or removal in a bucket, with all its requests.
type change struct {
	ctx   context.Context // of its requests
	abort context.CancelCauseFunc
	outer context.Context // the caller's
}

func beginChange(ctx context.Context) *change {
	c := &change{outer: ctx}
	c.ctx, c.abort = context.WithCancelCause(context.WithValue(ctx, changeKey{}, c))
	return c
}

// refusal returns the guard's error, if that is what has ended the change.
func (c *change) refusal() error {
	if c.outer.Err() == nil {
		return context.Cause(c.ctx)
	}
	return nil
}

// A guardedSender is an HTTP client that asks the guard before it sends a request. It does so here, below the
// clients' retries, since a store that throttles may be asked again for minutes after an upload has been closed.
type guardedSender func(*http.Request) (*http.Response, error)

func (send guardedSender) Do(r *http.Request) (*http.Response, error) {
	c, isChange := r.Context().Value(changeKey{}).(*change)
	if !isChange || !takesEffect(r) {
		return send(r)
	}
	if err := checkGuard(c.outer); err != nil {
		c.abort(err) // or the client would take it for a lost connection, and try again
		if r.Body != nil {
			_ = r.Body.Close() // as a transport must
		}
		return nil, err
	}
	return send(r)
}

// takesEffect reports whether a request may change an object. Of a multipart upload to S3, only the last one does.
func takesEffect(r *http.Request) bool {
	if query := r.URL.Query(); query.Has("uploads") || query.Has("uploadId") {
		return r.Method == http.MethodPost && query.Has("uploadId")
	}
	return r.Method != http.MethodGet && r.Method != http.MethodHead
}
