//go:build unix

package main

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/figure"
)

type watchingCommand struct {
	*exec.Cmd
	t        *testing.T
	messages *bufio.Scanner
}

func startWatching(t *testing.T, args ...string) watchingCommand {
	t.Helper()
	command := exec.CommandContext(t.Context(), "runpipeline", append(args, "--watch", "--settle", "30ms")...)
	messages, err := command.StderrPipe()
	if err := errors.Join(err, command.Start()); err != nil {
		t.Fatal(err)
	}
	w := watchingCommand{command, t, bufio.NewScanner(messages)}
	w.await("Watching")
	return w
}

// await reads up to a message that has the text.
func (w watchingCommand) await(text string) {
	w.t.Helper()
	var seen []string
	defer time.AfterFunc(time.Minute, func() { _ = w.Process.Kill() }).Stop()
	for w.messages.Scan() {
		if seen = append(seen, w.messages.Text()); strings.Contains(w.messages.Text(), text) {
			return
		}
	}
	w.t.Fatalf("it has ended without %q: %q", text, seen)
}

func (w watchingCommand) interrupt() {
	w.t.Helper()
	if err := errors.Join(w.Process.Signal(os.Interrupt), w.Wait()); err != nil {
		w.t.Errorf("Ctrl-C gave %v", err)
	}
}

// An arrivingFile has texts that no other has.
type arrivingFile struct {
	name  string
	data  []byte
	texts []string
}

func newArrivingFile(number, documents int) arrivingFile {
	var lines, stored bytes.Buffer
	f := arrivingFile{name: fmt.Sprint(number, []string{".jsonl", ".jsonl.gz", ".json", ".zip"}[number%4])}
	for i := range documents {
		f.texts = append(f.texts, fmt.Sprintf("File %d isn't line %d.", number, i))
		fmt.Fprintf(&lines, "{\"text\": %q}\n", f.texts[i])
	}
	switch filepath.Ext(f.name) {
	case ".jsonl":
		stored = lines
	case ".json":
		stored.WriteString("[" + strings.ReplaceAll(strings.TrimSpace(lines.String()), "\n", ",\n") + "]")
	case ".gz":
		w := gzip.NewWriter(&stored)
		_, _ = io.Copy(w, &lines)
		_ = w.Close()
	case ".zip":
		w := zip.NewWriter(&stored)
		member, _ := w.Create("a.jsonl")
		_, _ = io.Copy(member, &lines)
		_ = w.Close()
	}
	f.data = stored.Bytes()
	return f
}

// writeUpTo adds to the file, as a copy does.
func (f arrivingFile) writeUpTo(t *testing.T, folder string, end int) {
	t.Helper()
	file, err := os.OpenFile(filepath.Join(folder, f.name), os.O_CREATE|os.O_WRONLY, 0o600)
	if err == nil {
		start, _ := file.Seek(0, io.SeekEnd)
		_, err = file.Write(f.data[start:end])
	}
	if err := errors.Join(err, file.Close()); err != nil {
		t.Fatal(err)
	}
}

func checkStoredOnce(t *testing.T, folder string, want []string) {
	t.Helper()
	mustExec(t, "verify", folder)
	got := strings.Split(strings.TrimSpace(mustExec(t, "cat", folder, "--as", "text")), "\n")
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("%d documents are stored, of which %d differ; want %d", len(got), len(slices.Compact(got)), len(want))
	}
}

func TestWatchStoresEachFileOnceAcrossKills(t *testing.T) {
	for _, format := range []string{"docbin", "pack"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			random, in, out := rand.New(rand.NewPCG(3, 4)), t.TempDir(), t.TempDir()
			args := []string{"--input", in, "--output", out, "--format", format, "--shard-size", "2KB"}
			var want []string
			for number := range 12 {
				file, watcher := newArrivingFile(number, 1000), startWatching(t, args...)
				want = append(want, file.texts...)
				half := 1 + random.IntN(len(file.data)-2)
				for bytes.ContainsAny(file.data[half-1:half], "}\n") { // a file of whole lines looks complete
					half--
				}
				file.writeUpTo(t, in, half)
				watcher.await(file.name + " ends in the middle")
				before, _ := os.ReadDir(out)
				file.writeUpTo(t, in, len(file.data))
				for now, goal := before, len(before)+1+random.IntN(10); len(now) < goal; now, _ = os.ReadDir(out) {
					time.Sleep(200 * time.Microsecond)
				}
				if _ = watcher.Process.Kill(); watcher.Wait() == nil || watcher.ProcessState.Exited() {
					t.Fatalf("it had ended by itself: %v", watcher.ProcessState)
				}
			}
			watcher, last := startWatching(t, args...), newArrivingFile(12, 1)
			last.writeUpTo(t, in, len(last.data))
			watcher.await(" has 12,001 documents")
			mustFail(t, "another", append(args, "--append")...)
			watcher.interrupt()
			checkStoredOnce(t, out, append(want, last.texts...))
		})
	}
}

func TestWatchWaitsForAFileThatIsCutAnywhere(t *testing.T) {
	in, out := t.TempDir(), t.TempDir()
	var files []arrivingFile
	var want []string
	for number := range 4 * 200 {
		file, end := newArrivingFile(number, 2), number/4
		if end < len(file.data) && (end == 0 || filepath.Ext(file.name) != ".jsonl" || !bytes.ContainsAny(file.data[end-1:end], "}\n")) {
			files, want = append(files, file), append(want, file.texts...)
			file.writeUpTo(t, in, end)
		}
	}
	watcher, whole := startWatching(t, "--input", in, "--output", out), newArrivingFile(1000, 1)
	whole.writeUpTo(t, in, len(whole.data))
	watcher.await("Added 1 document from 1 file")
	for _, file := range files {
		file.writeUpTo(t, in, len(file.data))
	}
	watcher.await(fmt.Sprintf(" has %s", figure.Count(len(want)+1, "document")))
	watcher.interrupt()
	checkStoredOnce(t, out, append(want, whole.texts...))
}

func TestWatchStopsAtAFileThatGrowsAfterItIsStored(t *testing.T) {
	in, out, file := t.TempDir(), t.TempDir(), newArrivingFile(0, 2)
	watcher := startWatching(t, "--input", in, "--output", out)
	file.writeUpTo(t, in, len(file.data)/2)
	watcher.await("Added 1 document")
	file.writeUpTo(t, in, len(file.data))
	watcher.await("0.jsonl: the file has changed since it was stored")
	if _ = watcher.Wait(); watcher.ProcessState.ExitCode() != exitFailed {
		t.Errorf("got %v", watcher.ProcessState)
	}
	if m, err := dataset.ReadManifest(t.Context(), out); err != nil || m.Documents != 1 {
		t.Errorf("got %+v, %v", m, err)
	}
}
