//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestInterruptWhileWaitingForInput(t *testing.T) {
	out := t.TempDir()
	for _, args := range [][]string{{"--input", "-", "--doc-per", "line", "--output", out}, {"tokenize", "--doc-per", "line"}} {
		command := exec.CommandContext(t.Context(), "runpipeline", args...)
		stdin, err := command.StdinPipe()
		if err != nil {
			t.Fatal(err)
		}
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		// This is more than a pipe holds, so the command is reading by the time it returns.
		if _, err := io.WriteString(stdin, strings.Repeat("word ", 100_000)); err != nil {
			t.Fatal(err)
		}
		if err := command.Process.Signal(os.Interrupt); err != nil {
			t.Fatal(err)
		}
		if err := command.Wait(); command.ProcessState.ExitCode() != exitInterrupted {
			t.Errorf("%v: got %v", args, err)
		}
	}
	if _, err := os.Stat(filepath.Join(out, "manifest.json")); err == nil {
		t.Error("an interrupted job wrote a manifest")
	}
}
