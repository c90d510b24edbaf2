//go:build cluster && full

package main

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/corpuspack/corpuspack/internal/testing/servers"
)

func TestClusterFlinkSessionWritesTheSameBytes(t *testing.T) {
	flink := servers.FlinkSession(t)
	for _, format := range []string{"docbin", "pack"} {
		job, out, workers := newTestJob(t, format), t.TempDir(), newWorkerIDs(t)
		mustExec(t, job.args(job.corpus, sampleVectors, out, onFlink(flink, workers.flags...)...)...)
		checkSameShards(t, out, job.want)
		if parents := workers.parents(); len(parents) != 2 {
			t.Errorf("the workers were started by the processes %v, and not by both TaskManagers", parents)
		}
	}
}

// The pool is Beam's boot program, which fetches the staged binary for each worker.
// It serves one TaskManager, and its port is fixed, so this runs on the embedded Flink.
func TestClusterFlinkUsesAPoolOfWorkers(t *testing.T) {
	flink, programs := servers.EmbeddedFlink(t), buildBootAndWorker(t)
	pool := exec.CommandContext(t.Context(), filepath.Join(programs, "container"), "--worker_pool")
	pool.Dir = programs // it writes the pipeline's options to its working folder
	if err := pool.Start(); err != nil {
		t.Fatal(err)
	}
	job, out := newTestJob(t, "pack"), t.TempDir()
	flags := onFlink(flink, "--worker_binary", filepath.Join(programs, "runpipeline"))
	flags = append(flags, "--environment_type", "EXTERNAL", "--environment_config", "localhost:50000")
	mustExec(t, job.args(job.corpus, sampleVectors, out, flags...)...)
	checkSameShards(t, out, job.want)
}

func TestClusterFlinkSessionIsCancelledThroughItsAPI(t *testing.T) {
	checkCancelledThroughAPI(t, servers.FlinkSession(t))
}
