//go:build cluster

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/internal/testing/servers"
)

func TestClusterKeepsASecondJobOutOfABucket(t *testing.T) {
	job := newTestJob(t, "docbin")
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		args, out := job.in(t, bucket)
		reached, resume := pauseAtAShard(t, s)
		first, messages := startCommand(t, args...)
		await(t, first, reached)
		forced, refusal := startCommand(t, "--input", "../../testdata/corpus", "--output", out, "--force")
		mustFail(t, "another job is writing to this folder (process ", "merge", "../../testdata/annotated.spacy", "--output", out, "--force")
		if forced.Wait() == nil || !strings.Contains(refusal.String(), "another job is writing to this folder (process ") {
			t.Errorf("the second job: %s", refusal)
		}
		resume()
		if err := first.Wait(); err != nil {
			t.Fatalf("%v: %s", err, messages)
		}
		checkSameShards(t, out, job.want)
	})
}

// shortenLease saves a test the half minute for which a dead job keeps a folder.
func shortenLease(t *testing.T, folder string) {
	t.Helper()
	var record map[string]any
	text, err := storage.ReadFile(t.Context(), folder+"/.run.json")
	if err != nil || json.Unmarshal(text, &record) != nil {
		t.Fatalf("got %q: %v", text, err)
	}
	record["lease_seconds"] = 1
	text, _ = json.Marshal(record)
	servers.Put(t, folder+"/.run.json", string(text))
}

// killPartway leaves a job's folder as a killed command does, with its id and some of its shards.
func killPartway(t *testing.T, job testJob, s *servers.Store, bucket string) (args []string, out string) {
	t.Helper()
	args, out = job.in(t, bucket, "--workers", "1")
	reached, resume := pauseAtAShard(t, s)
	command, _ := startCommand(t, args...)
	await(t, command, reached)
	_ = command.Process.Kill()
	_ = command.Wait()
	resume()
	shortenLease(t, out)
	return args, out
}

func TestClusterTakesABucketOverFromADeadJob(t *testing.T) {
	job := newTestJob(t, "docbin")
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		args, out := killPartway(t, job, s, bucket)

		before := filesOf(t, out)
		mustFail(t, "the folder holds part of a job that did not finish", "--input", "../../testdata/corpus", "--output", out)
		if after := filesOf(t, out); !maps.Equal(before, after) {
			t.Errorf("a refusal has changed the folder to %v", slices.Sorted(maps.Keys(after)))
		}
		if messages := mustExec(t, args...); !strings.Contains(messages, "resumed") {
			t.Errorf("nothing was kept: %s", messages)
		}
		checkSameShards(t, out, job.want)
	})
}

func TestClusterFreesABucketOnInterrupt(t *testing.T) {
	job := newTestJob(t, "docbin")
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		args, out := job.in(t, bucket)
		reached, resume := pauseAtAShard(t, s)
		defer resume()
		command, messages := startCommand(t, args...)
		await(t, command, reached)
		_ = command.Process.Signal(os.Interrupt)
		_ = command.Wait()
		if _, isHeld := filesOf(t, out)[".run.json"]; isHeld || command.ProcessState.ExitCode() != exitInterrupted {
			t.Errorf("got %v, and the id is still there: %v: %s", command.ProcessState, isHeld, messages)
		}
	})
}

func TestClusterFindsAJobFinishedWithoutWriting(t *testing.T) {
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		args := []string{"--input", "../../testdata/corpus", "--output", bucket + "/out"}
		mustExec(t, args...)
		s.Misbehave(t, func(r *http.Request) servers.Fault {
			if r.Method != http.MethodGet && r.Method != http.MethodHead {
				return servers.Fault{Status: http.StatusForbidden}
			}
			return servers.Fault{}
		})
		mustExec(t, args...)
		mustFail(t, "access is refused", append(args, "--force")...)
	})
}

// Records sort before shards, so a shard that is committed between two pages of a listing seems to have no record.
func TestClusterForcesOutWorkersThatAreStillWriting(t *testing.T) {
	s := servers.Stores(t)[1]
	args, out := killPartway(t, newTestJob(t, "docbin"), s, s.NewBucket(t))
	late := filesOf(t, out)
	maps.DeleteFunc(late, func(name, _ string) bool {
		return !strings.Contains(name, "part-00000000-00000") || storage.Remove(t.Context(), out+"/"+name) != nil
	})
	const keysInAPage = 1000
	for i := range keysInAPage {
		servers.Put(t, fmt.Sprint(out, "/.x", i), "x")
	}
	var committed atomic.Bool
	s.Misbehave(t, func(r *http.Request) servers.Fault {
		if query := r.URL.Query(); query.Get("pageToken") != "" && query.Get("delimiter") == "/" && !committed.Swap(true) {
			for name, data := range late {
				servers.Put(t, out+"/"+name, data)
			}
		}
		return servers.Fault{}
	})
	mustExec(t, append(args, "--force")...)
	if len(late) == 0 || !committed.Load() {
		t.Errorf("none of the %d late files was committed while the folder was listed", len(late))
	}
}
