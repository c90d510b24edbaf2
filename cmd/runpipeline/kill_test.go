//go:build unix

package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/corpuspack/corpuspack/dataset"
)

// writeCorpus makes a gzip file, which resumes by reading past, and a plain one, which is divided.
func writeCorpus(t *testing.T, random *rand.Rand, name string) (folder string) {
	t.Helper()
	var plain, zipped bytes.Buffer
	for i := range 3000 {
		fmt.Fprintf(&plain, "{\"text\": \"It isn't w%d (or %d), she said.\"}\n", random.IntN(3000), i)
	}
	w, folder := gzip.NewWriter(&zipped), t.TempDir()
	_, err := w.Write(plain.Bytes())
	path := filepath.Join(folder, name)
	if err := errors.Join(err, w.Close(), os.WriteFile(path+"-a.jsonl.gz", zipped.Bytes(), 0o600), os.WriteFile(path+"-b.jsonl", plain.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	return folder
}

// mustExec returns both the output and the messages.
func mustExec(t *testing.T, args ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "runpipeline", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v: %s", args, err, output[max(len(output)-3000, 0):])
	}
	return string(output)
}

func mustFail(t *testing.T, want string, args ...string) {
	t.Helper()
	if output, err := exec.CommandContext(t.Context(), "runpipeline", args...).CombinedOutput(); err == nil || !strings.Contains(string(output), want) {
		t.Errorf("%v: got %v, want a failure with %q: %.3000s", args, err, want, output)
	}
}

func readFolder(t *testing.T, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		data, readErr := os.ReadFile(filepath.Join(folder, entry.Name()))
		files[entry.Name()], err = string(data), errors.Join(err, readErr)
	}
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// killSoonAfter lets a job add so many files to its folder, kills it, and reports whether it was still running.
func killSoonAfter(t *testing.T, files int, delay time.Duration, out string, args []string) bool {
	t.Helper()
	count := func() int {
		entries, _ := os.ReadDir(out)
		return len(entries)
	}
	goal, command, ended := count()+files, exec.CommandContext(t.Context(), "runpipeline", args...), make(chan error, 1)
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { ended <- command.Wait() }()
	for count() < goal && len(ended) == 0 {
		time.Sleep(200 * time.Microsecond)
	}
	time.Sleep(delay)
	_ = command.Process.Kill() // it may have finished
	if err := <-ended; command.ProcessState.ExitCode() > 0 {
		t.Fatalf("the job failed by itself: %v", err)
	}
	return !command.ProcessState.Exited()
}

// checkKills kills a job again and again, as a cluster might, in copies of the folder start. It returns the last copy.
func checkKills(t *testing.T, random *rand.Rand, kills int, start string, job []string, whileBroken func(out string)) string {
	t.Helper()
	newFolder := func() (out string, args []string) {
		out = t.TempDir()
		if err := os.CopyFS(out, os.DirFS(start)); err != nil {
			t.Fatal(err)
		}
		return out, slices.Clip(append(slices.Clone(job), "--output", out))
	}
	out, args := newFolder()
	mustExec(t, args...)
	want := readFolder(t, out)
	for kills > 0 {
		out, args = newFolder()
		committed := map[string]os.FileInfo{}
		for killed := true; killed; {
			killed = killSoonAfter(t, 1+random.IntN(20), time.Duration(random.IntN(2000))*time.Microsecond, out, append(args, "--workers", fmt.Sprint(1+random.IntN(4))))
			for path, before := range committed {
				if after, err := os.Stat(path); err != nil || !os.SameFile(before, after) || !before.ModTime().Equal(after.ModTime()) {
					t.Fatalf("%s was done again", filepath.Base(path))
				}
			}
			shards, _ := filepath.Glob(filepath.Join(out, "part-*"))
			for _, path := range shards {
				committed[path], _ = os.Stat(path)
			}
			if killed {
				kills--
				whileBroken(out)
			}
		}
		if got := readFolder(t, out); !maps.Equal(got, want) {
			t.Fatalf("the bytes are not an unbroken run's: %s", strings.Join(slices.Sorted(maps.Keys(got)), " "))
		}
	}
	return out
}

func TestAKilledJobResumes(t *testing.T) {
	for _, format := range []string{"docbin", "pack"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			random, settings := rand.New(rand.NewPCG(1, 2)), []string{"--format", format, "--shard-size", "8KB"}
			job := append([]string{"--input", writeCorpus(t, random, "may")}, settings...)
			checkKills(t, random, 50, t.TempDir(), job, func(string) {})

			old := t.TempDir()
			mustExec(t, append(job, "--output", old)...)
			more := []string{"--append", "--input", writeCorpus(t, random, "june")}
			checkKills(t, random, 10, old, more, func(out string) { mustExec(t, "verify", out) })
		})
	}
}

// choosingFlags make each step drop some of the short texts of these tests, and make others bad records.
func choosingFlags(t *testing.T, model string, longestWord int) []string {
	t.Helper()
	config := filepath.Join(t.TempDir(), "filters.yml")
	settings := "c4: {min_num_sentences: 1, min_words_per_line: 1, max_word_length: %d}\n"
	if err := os.WriteFile(config, fmt.Appendf(nil, settings, longestWord), 0o600); err != nil {
		t.Fatal(err)
	}
	return []string{
		"--sample", "0.9", "--classify", "lang=" + model, "--filter", "c4", "--filter-config", config, "--on-error", "skip",
		"--where", `lang_score > 0 and (doc.text contains "77" ? absent : doc.text not contains "5")`,
	}
}

// checkAccounted wants every record to be written, skipped or dropped, and some in each of those ways.
func checkAccounted(t *testing.T, folder string, read int64) {
	t.Helper()
	m, err := dataset.ReadManifest(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.Count(mustExec(t, "dropped", folder), "\n")
	if m.Documents+m.Skipped+int64(listed) != read || m.Skipped == 0 || len(m.Drops) != 3 {
		t.Errorf("of %d records, %d are written, %d skipped and %d listed as dropped: %v", read, m.Documents, m.Skipped, listed, m.Drops)
	}
}

func TestAKilledJobAccountsForEveryRecord(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	job := append(choosingFlags(t, "../../testdata/languages.ftz", 5), "--input", writeCorpus(t, random, "may"), "--format", "jsonl", "--shard-size", "8KB")
	checkAccounted(t, checkKills(t, random, 20, t.TempDir(), job, func(string) {}), 6000)
}
