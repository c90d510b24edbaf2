// Runpipeline cleans, deduplicates and tokenizes a corpus, and searches and describes the result.
// Run it with --help, or see docs/commands.md.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	_ "github.com/corpuspack/corpuspack/cmd/runpipeline/internal/ballast"
	"github.com/corpuspack/corpuspack/internal/escape"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/pipeline"
)

const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// An interrupted command has a second to clear up, since one that is waiting on a pipe would otherwise wait for ever.
const timeToClearUp, timeToCancel = time.Second, time.Minute

// The signal's goroutine reads these.
var (
	gracePeriod  atomic.Int64
	howToGoOn    atomic.Pointer[string]
	stopsCleanly atomic.Bool // an interruption is no failure
)

func main() {
	printWarnings(os.Stderr)
	pipeline.ServeIfWorker()
	gracePeriod.Store(int64(timeToClearUp))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := make(chan int, 2)
	context.AfterFunc(ctx, func() {
		stop() // a second signal ends the process at once
		time.Sleep(time.Duration(gracePeriod.Load()))
		storage.WaitForAborts()
		status <- conclude(ctx, nil, ctx.Err())
	})
	go func() {
		command, err := newRootCommand().ExecuteContextC(ctx)
		status <- conclude(ctx, command, err)
	}()
	os.Exit(<-status)
}

// A failure is an error that is not the fault of the command line.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// failed marks an error as a failure. Every other error, cobra's included, is wrong usage.
func failed(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

// conclude prints the error, if there is one, and returns the exit status.
func conclude(ctx context.Context, command *cobra.Command, err error) int {
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil && errors.Is(err, pipeline.ErrStillRunning):
		say(os.Stderr, "interrupted, but %v", err)
		return exitInterrupted
	case ctx.Err() != nil && stopsCleanly.Load():
		return 0
	case ctx.Err() != nil:
		say(os.Stderr, "interrupted; %s", *cmp.Or(howToGoOn.Load(), new("the output is not complete")))
		return exitInterrupted
	case errors.As(err, &failure{}):
		say(os.Stderr, "%v", err)
		return exitFailed
	default:
		say(os.Stderr, "%v (see %s --help)", err, command.CommandPath())
		return exitUsage
	}
}

// say prints a message on one line.
func say(w io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintln(w, "runpipeline:", printable(fmt.Sprintf(format, args...)))
}

func warn(warnings []string) {
	for _, warning := range warnings {
		say(os.Stderr, "warning: %s", warning)
	}
}

// printWarnings sends the warnings about a failing object store to w.
func printWarnings(w io.Writer) {
	storage.OnWarning(func(message string) { say(w, "warning: %s", message) })
}

// printable escapes control characters and stray bytes, so that a name or a word cannot drive the terminal.
func printable(text string) string { return escape.Text(text) }
