package main

import (
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/corpuspack/corpuspack/cmd/runpipeline/internal/parent"
	"github.com/corpuspack/corpuspack/cmd/runpipeline/internal/protocol"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/export"
)

// parentVariable is the environment variable in which a program gives its process id, so that this one ends with it.
const parentVariable = "CORPUSPACK_PARENT"

// callerProtocol is the version of the protocol that the calling program speaks, or "" if a person or a script is calling.
var callerProtocol string

func init() { cobra.OnInitialize(meetCaller) }

func meetCaller() {
	callerProtocol = takeVariable(protocol.Variable)
	if pid, err := strconv.Atoi(takeVariable(parentVariable)); err == nil && pid > 0 {
		signal.Ignore(syscall.SIGPIPE) // a job has to clear up even if nobody reads its messages any more
		go endWith(pid)
	}
}

// takeVariable also removes the variable, since it does not describe the caller of any process that this one starts.
func takeVariable(name string) string {
	value := os.Getenv(name)
	_ = os.Unsetenv(name)
	return value
}

// endWith stops the command as Ctrl-C would, once a process has ended.
func endWith(pid int) {
	parent.Wait(pid)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(syscall.SIGTERM) == nil { // Windows has no such signal
		time.Sleep(time.Duration(gracePeriod.Load()) + 2*timeToClearUp) // its last message may be stuck in a full pipe
	}
	os.Exit(exitInterrupted)
}

// batchPrinter returns the function that prints a batch: in the form of the flags, or as a block
// if the caller speaks the protocol. With alone, no block needs those before it.
func batchPrinter(w *export.Printer, as *formFlags, alone bool) func(*document.Batch) error {
	withRecords := as.as.chosen == "jsonl" && as.details.Labels
	onlyTokens := as.as.chosen == "tokens" && !as.details.Offsets && !as.details.Sentences
	if callerProtocol == "" || !as.framed || !withRecords && !onlyTokens {
		return w.Print
	}
	encoder := protocol.NewEncoder("")
	var block []byte
	return func(batch *document.Batch) (err error) {
		if err := protocol.Check(callerProtocol); err != nil {
			return err
		}
		if alone {
			encoder.Reset()
		}
		if block, err = encoder.Append(block[:0], batch, protocol.NoNorms, withRecords); err != nil {
			return err
		}
		return w.PrintLines(block)
	}
}
