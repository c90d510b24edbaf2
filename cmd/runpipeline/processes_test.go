//go:build cluster

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/corpuspack/corpuspack/internal/storage"
)

// A running is a command in the background. Its messages may be read once it has ended.
type running struct {
	*exec.Cmd
	ended chan struct{}
	err   error
}

func startCommand(t *testing.T, args ...string) (*running, *bytes.Buffer) {
	t.Helper()
	return startProgram(t, "runpipeline", args...)
}

func startProgram(t *testing.T, name string, args ...string) (*running, *bytes.Buffer) {
	t.Helper()
	command := &running{Cmd: exec.CommandContext(t.Context(), name, args...), ended: make(chan struct{})}
	messages := &bytes.Buffer{}
	command.Stderr = messages
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		command.err = command.Cmd.Wait()
		close(command.ended)
	}()
	return command, messages
}

func (r *running) Wait() error {
	<-r.ended
	return r.err
}

// await returns the first event, and fails the test if the command ends before that.
func await[T any](t *testing.T, command *running, events <-chan T) (event T) {
	t.Helper()
	select {
	case event = <-events:
	case <-command.ended:
		t.Fatalf("the command has ended early, with %v: %s", command.ProcessState, command.Stderr)
	}
	return event
}

func waitFor(t *testing.T, what string, hasHappened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !hasHappened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func visibleNames(t *testing.T, folder string) []string {
	t.Helper()
	names, err := storage.List(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, ".") })
}

// workerFlags returns the flags for workers that run a script before they start.
func workerFlags(t *testing.T, script string) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "worker")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\nexec runpipeline \"$@\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return []string{"--environment_config", fmt.Sprintf(`{"command": %q}`, path)}
}

// A workerIDs is a file in which each worker of a job notes its process id and its parent's.
type workerIDs struct {
	path  string
	flags []string // for the job
}

func newWorkerIDs(t *testing.T) workerIDs {
	t.Helper()
	path := filepath.Join(t.TempDir(), "ids")
	return workerIDs{path, workerFlags(t, "echo $$ $PPID >>"+path)}
}

func (w workerIDs) read() (ids, parents []int) {
	text, _ := os.ReadFile(w.path) // there is none until a worker has started
	for line := range strings.Lines(string(text)) {
		var id, parent int
		if _, err := fmt.Sscan(line, &id, &parent); err == nil {
			ids, parents = append(ids, id), append(parents, parent)
		}
	}
	return ids, slices.Compact(slices.Sorted(slices.Values(parents)))
}

func (w workerIDs) all() []int {
	ids, _ := w.read()
	return ids
}

func (w workerIDs) parents() []int {
	_, parents := w.read()
	return parents
}

// signal reports whether any of the workers was still there.
func (w workerIDs) signal(signal syscall.Signal) (found bool) {
	for _, id := range w.all() {
		found = syscall.Kill(id, signal) == nil || found
	}
	return found
}

func (w workerIDs) awaitEnd(t *testing.T) {
	t.Helper()
	waitFor(t, "the workers to end", func() bool { return !w.signal(0) })
}

// buildBootAndWorker returns a folder with Beam's boot program, named container, and a runpipeline that is not the test's binary.
func buildBootAndWorker(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	for _, program := range []string{"github.com/apache/beam/sdks/v2/go/container", "."} {
		if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", folder, program).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	return folder
}
