//go:build cluster

package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/corpuspack/corpuspack/internal/testing/servers"
)

func onFlink(f servers.Flink, more ...string) []string {
	return append([]string{"--runner", "flink", "--endpoint", f.Endpoint, "--environment_type", "PROCESS", "--parallelism", "2"}, more...)
}

func TestClusterFlinkWritesTheSameBytes(t *testing.T) {
	flink := servers.EmbeddedFlink(t)
	for _, format := range []string{"docbin", "pack"} {
		job, out := newTestJob(t, format), t.TempDir()
		if messages := mustExec(t, job.args(job.corpus, sampleVectors, out, onFlink(flink, "--verbose")...)...); strings.Count(messages, "6,000") < 3 {
			t.Errorf("the counts are missing from:\n%s", messages[max(len(messages)-1500, 0):])
		}
		checkSameShards(t, out, job.want)
	}
}

func TestClusterFlinkNamesAWrongWorkerCommand(t *testing.T) {
	flink := servers.EmbeddedFlink(t)
	for command, want := range map[string]string{
		"/opt/no/runpipeline": "cannot run /opt/no/runpipeline (No such file or directory); put the program",
		"/bin/false":          "the worker /bin/false ended with status 1 before it had connected",
	} {
		mustFail(t, want, onFlink(flink, "--input", "../../testdata/corpus", "--output", t.TempDir(), "--environment_config", fmt.Sprintf(`{"command": %q}`, command))...)
	}
}

// A heldJob reads gzip files from S3, and its workers wait for each of them until it is released.
type heldJob struct {
	bucket, local string
	workers       workerIDs
	steps         []string // flags

	mu       sync.Mutex
	released []string
	held     chan string // the key of each download that waits
}

const heldFiles = 3

// heldJobs are by the name of their bucket.
var heldJobs sync.Map

func holdDownloads(r *http.Request) servers.Fault {
	bucket, key := servers.Target(r)
	found, isHeld := heldJobs.Load(bucket)
	// Until a worker has started, the requests are the command's own.
	if j, _ := found.(*heldJob); isHeld && servers.IsDownload(r) && strings.HasSuffix(key, ".gz") && len(j.workers.all()) > 0 {
		if !j.isReleased(key) {
			j.held <- key
		}
		for !j.isReleased(key) && r.Context().Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
	}
	return servers.Fault{}
}

func newHeldJob(t *testing.T, s *servers.Store, lastLine string) *heldJob {
	t.Helper()
	j := &heldJob{bucket: s.NewBucket(t), local: filepath.Join(t.TempDir(), "in"), workers: newWorkerIDs(t), held: make(chan string, 1000)}
	j.writeInput(t, lastLine)
	heldJobs.Store(strings.TrimPrefix(j.bucket, "s3://"), j)
	t.Cleanup(j.releaseAll)
	return j
}

const goodLine = `{"text": "The end."}`

func (j *heldJob) writeInput(t *testing.T, lastLine string) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	for i := range heldFiles {
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		for range 3000 {
			_, _ = fmt.Fprintf(w, "{\"text\": \"It isn't w%d, she said.\"}\n", random.Int())
		}
		_, _ = fmt.Fprintln(w, lastLine)
		if err := errors.Join(w.Close(), os.MkdirAll(j.local, 0o700), os.WriteFile(filepath.Join(j.local, fmt.Sprint(i, ".jsonl.gz")), zipped.Bytes(), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	servers.Upload(t, j.local, j.bucket)
}

func (j *heldJob) args(f servers.Flink, out string, more ...string) []string {
	return slices.Concat(onFlink(f, more...), j.workers.flags, j.steps, []string{"--input", j.bucket + "/in", "--shard-size", "20KB", "--output", out})
}

func (j *heldJob) release(keys ...string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.released = append(j.released, keys...)
}

func (j *heldJob) releaseAll() {
	for i := range heldFiles {
		j.release(fmt.Sprintf("in/%d.jsonl.gz", i))
	}
}

func (j *heldJob) isReleased(key string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Contains(j.released, key)
}

// checkUnbroken compares a folder with what the direct runner makes of the same input in one go.
func (j *heldJob) checkUnbroken(t *testing.T, out string) {
	t.Helper()
	unbroken := t.TempDir()
	mustExec(t, slices.Concat(j.steps, []string{"--input", j.local, "--shard-size", "20KB", "--output", unbroken})...)
	checkSameShards(t, out, shardsOf(t, unbroken))
}

// checkEnds waits for a command to end with a status and a message. The time that it takes is logged, and fails the test
// only if it is a hang or a wait for the next full minute, since the machine may be busy.
func checkEnds(t *testing.T, command *running, since time.Time, status int, want string) {
	t.Helper()
	select {
	case <-command.ended:
		t.Logf("the command ended after %.1f s: %s", time.Since(since).Seconds(), command.Stderr)
	case <-time.After(40 * time.Second):
		_ = command.Process.Kill()
		_ = command.Wait()
	}
	if command.ProcessState.ExitCode() != status || !strings.Contains(fmt.Sprint(command.Stderr), want) {
		t.Fatalf("got %v, want status %d and %q: %s", command.ProcessState, status, want, command.Stderr)
	}
}

// The jobs run at once, and each ends after more than a minute, when a stream that is not kept would have been dropped.
func TestClusterFlinkNoticesTheEndOfALongJob(t *testing.T) {
	flink, s := servers.EmbeddedFlink(t), servers.Stores(t)[0]
	s.Misbehave(t, holdDownloads)
	var jobs sync.WaitGroup
	defer jobs.Wait()
	run := func(name, lastLine string, end func(t *testing.T, j *heldJob, command *running, out, heldKey string)) {
		jobs.Go(func() {
			t.Run(name, func(t *testing.T) {
				j, out := newHeldJob(t, s, lastLine), t.TempDir()
				command, _ := startCommand(t, j.args(flink, out)...)
				aMinuteLater := time.After(65 * time.Second)
				key := await(t, command, j.held)
				await(t, command, aMinuteLater)
				end(t, j, command, out, key)
				j.checkUnbroken(t, out)
			})
		})
	}
	run("success", goodLine, func(t *testing.T, j *heldJob, command *running, out, _ string) {
		j.releaseAll()
		waitFor(t, "the manifest", func() bool { return exists(filepath.Join(out, "manifest.json")) })
		checkEnds(t, command, time.Now(), 0, "Wrote 9,003 documents")
	})
	run("bad record", `{"text": 1}`, func(t *testing.T, j *heldJob, command *running, out, key string) {
		j.release(key) // the other files stay held, as if they took hours
		checkEnds(t, command, time.Now(), exitFailed, filepath.Base(key)+": line 3001")
		j.writeInput(t, goodLine)
		j.releaseAll()
		mustExec(t, j.args(flink, out)...)
	})
	run("killed worker", goodLine, func(t *testing.T, j *heldJob, command *running, out, _ string) {
		j.workers.signal(syscall.SIGKILL)
		checkEnds(t, command, time.Now(), exitFailed, "a worker was killed or has crashed")
		j.releaseAll()
		mustExec(t, j.args(flink, out)...)
	})
}

// startPartway starts a job, and returns when it has stored a file's shards and is waiting for another file.
func (j *heldJob) startPartway(t *testing.T, args []string, out string) *running {
	t.Helper()
	command, _ := startCommand(t, args...)
	j.release(await(t, command, j.held))
	await(t, command, j.held)
	waitFor(t, "a shard", func() bool {
		shards, _ := filepath.Glob(filepath.Join(out, "part-*"))
		return len(shards) > 0
	})
	return command
}

// The workers load the model from the store. They are killed once they have committed some shards.
func TestClusterFlinkAccountsForEveryRecordAfterAKill(t *testing.T) {
	flink, s := servers.EmbeddedFlink(t), servers.Stores(t)[0]
	s.Misbehave(t, holdDownloads)
	j, out := newHeldJob(t, s, goodLine), t.TempDir()
	j.steps = choosingFlags(t, servers.Upload(t, "../../testdata/languages.ftz", j.bucket), 20)
	command := j.startPartway(t, j.args(flink, out), out)
	j.workers.signal(syscall.SIGKILL)
	checkEnds(t, command, time.Now(), exitFailed, "a worker was killed or has crashed")
	j.releaseAll()
	if messages := mustExec(t, j.args(flink, out)...); !strings.Contains(messages, "were done already") {
		t.Errorf("nothing was resumed: %s", messages)
	}
	checkAccounted(t, out, 9003)
	j.checkUnbroken(t, out)
}

// Without Flink's REST API nothing tells Flink to stop, so only the run's id keeps the workers from going on.
func TestClusterFlinkCommitsNothingOnceStopped(t *testing.T) {
	flink, s := servers.EmbeddedFlink(t), servers.Stores(t)[0]
	s.Misbehave(t, holdDownloads)
	t.Run("interrupted", func(t *testing.T) {
		j, out := newHeldJob(t, s, goodLine), t.TempDir()
		command := j.startPartway(t, j.args(flink, out), out)
		_ = command.Process.Signal(os.Interrupt)
		checkEnds(t, command, time.Now(), exitInterrupted, "interrupted; run the same command")
		committed := visibleNames(t, out)
		j.releaseAll()
		j.workers.awaitEnd(t)
		if names := visibleNames(t, out); !slices.Equal(names, committed) || slices.Contains(names, "manifest.json") {
			t.Errorf("the folder had %v, and then %v", committed, names)
		}
		checkForceLeavesNoStray(t, out, func() {})
	})
	t.Run("replaced", func(t *testing.T) {
		j, out := newHeldJob(t, s, goodLine), t.TempDir()
		command := j.startPartway(t, j.args(flink, out), out)
		_ = command.Process.Kill()
		_ = command.Wait()
		checkForceLeavesNoStray(t, out, func() {
			j.releaseAll()
			j.workers.awaitEnd(t)
		})
	})
}

// checkForceLeavesNoStray runs another job in a folder, and looks at the folder once the earlier job has ended.
func checkForceLeavesNoStray(t *testing.T, out string, awaitEarlierJob func()) {
	t.Helper()
	fresh := t.TempDir()
	for _, folder := range []string{out, fresh} {
		mustExec(t, "--input", "../../testdata/corpus", "--output", folder, "--force")
	}
	awaitEarlierJob()
	if got, want := readFolder(t, out), readFolder(t, fresh); !maps.Equal(got, want) {
		t.Errorf("the folder has %v, or other bytes", slices.Sorted(maps.Keys(got)))
	}
}

var submittedName = regexp.MustCompile(`Submitted the job (\S+)\. `)

func TestClusterFlinkIsCancelledThroughItsAPI(t *testing.T) {
	checkCancelledThroughAPI(t, servers.EmbeddedFlink(t))
}

func checkCancelledThroughAPI(t *testing.T, flink servers.Flink) {
	s := servers.Stores(t)[0]
	s.Misbehave(t, holdDownloads)
	j, out := newHeldJob(t, s, goodLine), t.TempDir()
	command := j.startPartway(t, j.args(flink, out, "--flink-rest", flink.REST, "--job_name", "my-job"), out)
	var overview struct{ Jobs []servers.FlinkJob }
	err := flink.Ask("/jobs/overview", &overview)
	running := slices.DeleteFunc(overview.Jobs, func(job servers.FlinkJob) bool { return job.State != "RUNNING" })
	if len(running) != 1 {
		t.Fatalf("Flink runs %v: %v", running, err)
	}
	_ = command.Process.Signal(os.Interrupt)
	checkEnds(t, command, time.Now(), exitInterrupted, "interrupted; run the same command")
	if named := submittedName.FindStringSubmatch(fmt.Sprint(command.Stderr)); named == nil || named[1] != running[0].Name {
		t.Errorf("Flink lists %s, and the command has named %v", running[0].Name, named)
	}
	// The workers are still waiting for their input, so they have not failed by themselves.
	if state := flink.Job(running[0].Name).State; state == "RUNNING" {
		t.Errorf("the job is %s", state)
	}
}

func TestClusterFlinkShowsProgress(t *testing.T) {
	flink, s := servers.EmbeddedFlink(t), servers.Stores(t)[0]
	s.Misbehave(t, holdDownloads)
	j, screen := newHeldJob(t, s, goodLine), filepath.Join(t.TempDir(), "screen")
	line := "stty cols 150 rows 30; runpipeline '" + strings.Join(j.args(flink, t.TempDir()), "' '") + "'"
	command, _ := startProgram(t, "script", "--quiet", "--flush", "--return", "--command", line, screen) // it gives the command a terminal
	j.release(await(t, command, j.held))
	partway := regexp.MustCompile(`[1-3]?[1-9]\.\d%.* [1-9][\d,]* documents`)
	waitFor(t, "the bar to move", func() bool {
		shown, _ := os.ReadFile(screen)
		return partway.Match(shown)
	})
	j.releaseAll()
	checkEnds(t, command, time.Now(), 0, "")
}

// Once a listener has gone, Flink's job server never records that the job has failed.
func TestClusterFlinkOutlastsALostConnection(t *testing.T) {
	flink, s := servers.EmbeddedFlink(t), servers.Stores(t)[0]
	s.Misbehave(t, holdDownloads)
	var cut func()
	flink.Endpoint, cut = forward(t, flink.Endpoint)
	j := newHeldJob(t, s, goodLine)
	command, _ := startCommand(t, j.args(flink, t.TempDir())...)
	await(t, command, j.held)
	cut()
	await(t, command, time.After(2*time.Second))
	j.workers.signal(syscall.SIGKILL)
	checkEnds(t, command, time.Now(), exitFailed, "a worker was killed or has crashed")
}

// forward passes the connections to a new address on to a target. Calling cut ends the latest one.
func forward(t *testing.T, target string) (address string, cut func()) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	var latest atomic.Pointer[net.Conn]
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			latest.Store(&client)
			if server, err := net.Dial("tcp", target); err == nil {
				go pass(server, client)
				go pass(client, server)
			}
		}
	}()
	return listener.Addr().String(), func() { _ = (*latest.Load()).Close() }
}
