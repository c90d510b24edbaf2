//go:build unix

package input_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// planOnAPipe returns a plan whose one input is a pipe, and that pipe's other end.
func planOnAPipe(t *testing.T) (*input.Plan, *os.File) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	writer, openErr := os.OpenFile(path, os.O_RDWR, 0)
	plan, err := input.NewPlan(t.Context(), []string{path}, input.Options{})
	if err = errors.Join(openErr, err); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = writer.Close() })
	return plan, writer
}

func TestSpoolDoesNotWaitForAStalledPipe(t *testing.T) {
	plan, writer := planOnAPipe(t)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = writer.Write(make([]byte, 1<<20)) // it returns once the copying has begun
		cancel()
	}()
	if _, err := plan.Spool(ctx, t.TempDir()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSpoolRemovesItsCopyAfterTheRunIsWithdrawn(t *testing.T) {
	plan, writer := planOnAPipe(t)
	go func() {
		_, _ = writer.Write(make([]byte, 1<<20))
		_ = writer.Close()
	}()
	var refusal error
	folder := t.TempDir()
	remove, err := plan.Spool(storage.WithGuard(t.Context(), func(context.Context) error { return refusal }), folder)
	refusal = errors.New("withdrawn")
	remove()
	if left, _ := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Errorf("got %v, and the folder has %v", err, left)
	}
}
