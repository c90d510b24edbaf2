//go:build unix

package pipeline_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/pipeline"
)

func TestPipesThatAreFedInTurn(t *testing.T) {
	const lines = 20_000
	pipes := []string{filepath.Join(t.TempDir(), "a"), filepath.Join(t.TempDir(), "b")}
	for _, pipe := range pipes {
		if err := syscall.Mkfifo(pipe, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	go func() {
		for _, pipe := range pipes {
			_ = os.WriteFile(pipe, []byte(randomLines(1, lines, "%s")), 0o600) // a failure shows in the count
		}
	}()
	o := pipeline.Options{Inputs: pipes, Input: input.Options{DocPer: input.PerLine}, Output: t.TempDir(), ShardSize: 50_000, Workers: 2}
	if m := mustRun(t, o).Manifest; m.Documents != 2*lines {
		t.Errorf("got %d documents", m.Documents)
	}
}
