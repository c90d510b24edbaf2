// Package fault lets a test make any one operation on a file fail.
package fault

import "context"

type key struct{}

// With returns a context under which each operation first calls inject, and fails with its error.
func With(ctx context.Context, inject func() error) context.Context {
	return context.WithValue(ctx, key{}, inject)
}

// Check comes before an operation. Outside tests it only reports whether the context has ended.
func Check(ctx context.Context) error {
	if inject, found := ctx.Value(key{}).(func() error); found && ctx.Err() == nil {
		return inject()
	}
	return ctx.Err()
}
