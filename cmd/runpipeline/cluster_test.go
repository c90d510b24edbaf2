//go:build cluster

package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	jobpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/jobmanagement_v1"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"

	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/internal/testing/servers"
)

const (
	sampleVectors = "../../testdata/vectors.txt"
	jobServerPort = 8099
)

var startPrism = sync.OnceValues(func() (jobpb.JobServiceClient, error) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	return prism.CreateJobServer(context.Background(), prism.Options{Port: jobServerPort})
})

// jobServer is Prism, in the test's process. It speaks the protocol of Flink's job server.
func jobServer(t *testing.T) jobpb.JobServiceClient {
	t.Helper()
	servers.RequireIsolation(t)
	server, err := startPrism()
	if err != nil {
		t.Fatal(err)
	}
	return server
}

// onJobServer returns the flags for workers in processes of their own. A script, if given, runs before each starts.
func onJobServer(t *testing.T, script string) []string {
	t.Helper()
	jobServer(t)
	flags := []string{"--runner", "flink", "--endpoint", fmt.Sprint("127.0.0.1:", jobServerPort), "--environment_type", "PROCESS", "--parallelism", "2"}
	if script == "" {
		return flags
	}
	return append(flags, workerFlags(t, script)...)
}

func filesOf(t *testing.T, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	names, err := storage.List(t.Context(), folder)
	for _, name := range names {
		data, readErr := storage.ReadFile(t.Context(), storage.Join(folder, name))
		files[name], err = string(data), errors.Join(err, readErr)
	}
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// shardsOf leaves out the manifest, which has the times of the inputs.
func shardsOf(t *testing.T, folder string) map[string]string {
	t.Helper()
	files := filesOf(t, folder)
	if files["manifest.json"] == "" {
		t.Fatalf("%s is not finished", folder)
	}
	delete(files, "manifest.json")
	return files
}

func checkSameShards(t *testing.T, folder string, want map[string]string) {
	t.Helper()
	if got := shardsOf(t, folder); !maps.Equal(got, want) {
		t.Errorf("%s has other bytes: %v, against %v", folder, slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	}
}

// A testJob has a corpus, its flags, and what the direct runner makes of them on a disk.
type testJob struct {
	corpus string
	flags  []string
	want   map[string]string
}

func newTestJob(t *testing.T, format string) testJob {
	t.Helper()
	j, out := testJob{corpus: writeCorpus(t, rand.New(rand.NewPCG(1, 2)), "may"), flags: []string{"--format", format, "--shard-size", "20KB"}}, t.TempDir()
	mustExec(t, j.args(j.corpus, sampleVectors, out)...)
	j.want = shardsOf(t, out)
	return j
}

func (j testJob) args(input, vectors, output string, more ...string) []string {
	return slices.Concat(j.flags, []string{"--input", input, "--vectors", vectors, "--token-rows", "--output", output}, more)
}

// in copies the job's files to a bucket.
func (j testJob) in(t *testing.T, bucket string, more ...string) (args []string, output string) {
	t.Helper()
	return j.args(servers.Upload(t, j.corpus, bucket), servers.Upload(t, sampleVectors, bucket), bucket+"/out", more...), bucket + "/out"
}

func TestClusterWritesTheSameBytesEverywhere(t *testing.T) {
	runners := map[string][]string{"direct": nil, "prism": {"--runner", "prism", "--environment_type", "PROCESS"}, "job server": onJobServer(t, "")}
	for _, format := range []string{"docbin", "pack"} {
		job := newTestJob(t, format)
		for name, flags := range runners {
			t.Run(format+" on "+name, func(t *testing.T) {
				out := t.TempDir()
				messages := mustExec(t, job.args(job.corpus, sampleVectors, out, append(flags, "--verbose")...)...)
				if checkSameShards(t, out, job.want); strings.Count(messages, "6,000") < 3 { // the summary, and the counters of documents read and written
					t.Errorf("the counts are missing from:\n%s", messages[max(len(messages)-1500, 0):])
				}
				servers.EachStore(t, func(t *testing.T, _ *servers.Store, bucket string) {
					args, out := job.in(t, bucket, flags...)
					mustExec(t, args...)
					checkSameShards(t, out, job.want)
				})
			})
		}
	}
}

// pauseAtAShard holds up a store's answer to the third upload of a shard, until resume is called.
func pauseAtAShard(t *testing.T, s *servers.Store) (reached <-chan struct{}, resume func()) {
	var uploads atomic.Int64
	arrived, released := make(chan struct{}), make(chan struct{})
	s.Misbehave(t, func(r *http.Request) servers.Fault {
		if servers.IsUpload(r) && strings.Contains(r.URL.String(), ".vectors.npy") && uploads.Add(1) == 3 {
			close(arrived)
			<-released
			return servers.Fault{Status: http.StatusServiceUnavailable}
		}
		return servers.Fault{}
	})
	return arrived, func() { close(released) }
}

func TestClusterResumesAfterAWorkerIsKilled(t *testing.T) {
	for _, format := range []string{"docbin", "pack"} {
		job, s, workers := newTestJob(t, format), servers.Stores(t)[0], newWorkerIDs(t)
		args, out := job.in(t, s.NewBucket(t), append(onJobServer(t, ""), workers.flags...)...)
		reached, resume := pauseAtAShard(t, s)
		command, messages := startCommand(t, args...)
		await(t, command, reached)
		if !workers.signal(syscall.SIGKILL) {
			t.Fatal("there is no worker")
		}
		resume()
		// Prism does not always notice that its worker is gone, and then the user has to stop the job.
		impatient := time.AfterFunc(10*time.Second, func() { _ = command.Process.Signal(os.Interrupt) })
		_ = command.Wait()
		if noticed := impatient.Stop(); command.ProcessState.Success() || noticed && !strings.Contains(messages.String(), "run the same command") {
			t.Fatalf("got %v: %s", command.ProcessState, messages)
		}
		if messages := mustExec(t, args...); !strings.Contains(messages, "resumed") {
			t.Errorf("nothing was kept: %s", messages)
		}
		checkSameShards(t, out, job.want)
	}
}

func TestClusterCancelsOnInterrupt(t *testing.T) {
	job, s := newTestJob(t, "docbin"), servers.Stores(t)[1]
	args, out := job.in(t, s.NewBucket(t), append(onJobServer(t, ""), "--job_name", "interrupted")...)
	reached, resume := pauseAtAShard(t, s)
	command, messages := startCommand(t, args...)
	await(t, command, reached)
	_ = command.Process.Signal(os.Interrupt)
	if _ = command.Wait(); command.ProcessState.ExitCode() != exitInterrupted {
		t.Errorf("got %v: %s", command.ProcessState, messages)
	}
	resume()
	listed, err := jobServer(t).GetJobs(t.Context(), &jobpb.GetJobsRequest{})
	if !slices.ContainsFunc(listed.GetJobInfo(), func(j *jobpb.JobInfo) bool {
		return j.JobName == "interrupted" && j.State == jobpb.JobState_CANCELLED
	}) {
		t.Errorf("the job was not cancelled: %v", err)
	}
	mustExec(t, args...)
	checkSameShards(t, out, job.want)
}

func TestClusterSaysWhatAWorkerFound(t *testing.T) {
	bad, hidden := filepath.Join(t.TempDir(), "a.jsonl"), t.TempDir()
	if err := errors.Join(os.WriteFile(bad, []byte("{\"text\": \"one\"}\n{\n"), 0o600), os.WriteFile(filepath.Join(hidden, "a.txt"), []byte("one"), 0o600)); err != nil {
		t.Fatal(err)
	}
	mustFail(t, "a.jsonl: line 2", append(onJobServer(t, ""), "--input", bad, "--output", t.TempDir())...)

	// The worker has mounts of its own, as it would on another machine.
	elsewhere := onJobServer(t, fmt.Sprintf(`exec unshare --mount sh -c 'mount -t tmpfs none %s && exec runpipeline "$@"' sh "$@"`, hidden))
	for _, paths := range [][]string{{"--input", hidden, "--output", t.TempDir()}, {"--input", "../../testdata/corpus", "--output", hidden + "/out"}} {
		mustFail(t, "on a disk that every worker mounts", append(paths, elsewhere...)...)
	}
}

// Beam's boot program is what starts a worker in a container. It fetches the staged binary from the runner.
func TestClusterStartsWorkersThroughBeamsBoot(t *testing.T) {
	job, folder, out := newTestJob(t, "docbin"), buildBootAndWorker(t), t.TempDir()
	// It writes the pipeline's options to its working folder.
	flags := onJobServer(t, fmt.Sprintf(`cd %s && exec ./container --semi_persist_dir=%[1]s $(echo "$@" | tr -d \')`, folder))
	mustExec(t, job.args(job.corpus, sampleVectors, out, append(flags, "--worker_binary", folder+"/runpipeline")...)...)
	checkSameShards(t, out, job.want)
}
