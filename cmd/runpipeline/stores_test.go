//go:build cluster

package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/corpuspack/corpuspack/internal/testing/servers"
)

func mustPrint(t *testing.T, args ...string) string {
	t.Helper()
	var messages strings.Builder
	command := exec.CommandContext(t.Context(), "runpipeline", args...)
	command.Stderr = &messages
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %v: %.2000s", args, err, &messages)
	}
	return string(output)
}

func TestClusterRunsEveryCommandOnAStore(t *testing.T) {
	local := t.TempDir()
	if err := os.CopyFS(local, os.DirFS("../../testdata")); err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(filepath.Join(local, "rules"), os.DirFS("../../internal/lang/en")); err != nil {
		t.Fatal(err)
	}
	commands := []string{
		"tokenize @/corpus/notes/tides.txt --tokenizer @/rules",
		"--input @/corpus/**/*.txt --dry-run",
		"--input @/corpus/notes --format pack --output @/packs",
		"--input @/corpus/articles.jsonl --append --output @/packs",
		"vocab @/packs --output @/words.lexicon",
		"--input @/corpus --format pack --codebook @/packs/codebook --tokenizer @/rules --lexicon @/words.lexicon --output @/again",
		"merge @/packs @/again --output @/merged",
		"merge @/annotated.spacy @/annotated.spacy --output @/twice.spacy",
		"cat @/merged @/twice.spacy --as tokens",
		"get @/again --id bread",
		"verify @/merged",
		"vocab @/merged --top 5",
		"inspect @/twice.spacy --json",
		"vectors convert @/vectors.txt @/model --to spacy",
		"vectors convert @/model @/table --to native --only-corpus @/merged",
		"vectors similar @/table the",
		"--input @/treebank.conllu --vectors @/model --force --output @/packs",
		"cat @/packs --as conllu",
	}
	runAll := func(t *testing.T, folder string) (printed []string) {
		for _, line := range commands {
			printed = append(printed, strings.ReplaceAll(mustPrint(t, strings.Fields(strings.ReplaceAll(line, "@", folder))...), folder, "@"))
		}
		return printed
	}
	untouched := t.TempDir()
	if err := os.CopyFS(untouched, os.DirFS(local)); err != nil {
		t.Fatal(err)
	}
	want := runAll(t, local)
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		// No command may need more than the folder that it is given, so the credentials cover only that.
		s.Misbehave(t, servers.OnlyPrefix(filepath.Base(untouched)+"/"))
		for i, got := range runAll(t, servers.Upload(t, untouched, bucket)) {
			if got != want[i] {
				t.Errorf("%s:\n%.500s\nwant:\n%.500s", commands[i], got, want[i])
			}
		}
	})
}

func TestClusterReadsAndWritesTheOnePrefixItMay(t *testing.T) {
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		output := s.NewBucket(t) + "/team"
		servers.Put(t, bucket+"/team/a.txt", "one")
		s.Misbehave(t, servers.OnlyPrefix("team/"))
		mustExec(t, "--input", bucket+"/team", "--output", output)
		mustExec(t, "--input", bucket+"/team/*.txt", "--output", output, "--format", "pack", "--force")
		if got := mustPrint(t, "cat", output, "--as", "text"); got != "one\n" {
			t.Errorf("got %q", got)
		}
		mustFail(t, "access is refused", "--input", bucket+"/other", "--dry-run")
	})
}

func TestClusterGivesWorkersEachBucketsAccess(t *testing.T) {
	flags := onJobServer(t, "")
	servers.EachStore(t, func(t *testing.T, s *servers.Store, public string) {
		billed, private := s.NewBucket(t), s.NewBucket(t)
		servers.Put(t, public+"/a.txt", "one")
		servers.Put(t, billed+"/b.txt", "two")
		s.Misbehave(t, func(r *http.Request) servers.Fault {
			name, _ := servers.Target(r)
			bucket := s.Scheme + "://" + name
			if servers.IsPaidFor(r) != (bucket == billed) || bucket == public && r.Header.Get("Authorization") != "" {
				return servers.Fault{Status: http.StatusForbidden}
			}
			return servers.Fault{}
		})
		inputs := []string{"--input", servers.WithAccess(public, "anonymous"), "--input", servers.WithAccess(billed, s.RequesterPays()) + "/*.txt"}
		mustExec(t, slices.Concat(inputs, flags, []string{"--output", private})...)
		if got := mustPrint(t, "cat", private, "--as", "text"); got != "one\ntwo\n" {
			t.Errorf("got %q", got)
		}
		// The way of access is no part of a document's id, and does not hide that an input is the output.
		if got := mustPrint(t, "get", private, "--id", strings.TrimPrefix(public, s.Scheme+"://")+"/a.txt", "--as", "text"); got != "one\n" {
			t.Errorf("got %q", got)
		}
		s.Misbehave(t, nil)
		mustFail(t, "this input is in the output folder", "--input", servers.WithAccess(private, "anonymous"), "--output", private, "--force")
	})
}

func TestClusterWarnsWhileAStoreThrottles(t *testing.T) {
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		servers.Put(t, bucket+"/a.txt", "one")
		var requests atomic.Int64
		s.Misbehave(t, func(*http.Request) servers.Fault {
			if requests.Add(1) <= 3 {
				return servers.Fault{Status: http.StatusTooManyRequests}
			}
			return servers.Fault{}
		})
		var messages strings.Builder
		command := exec.CommandContext(t.Context(), "runpipeline", "tokenize", bucket+"/a.txt")
		command.Stderr = &messages
		want := "runpipeline: warning: " + bucket + ": the store answers with status 429"
		if err := command.Run(); err != nil || !strings.HasPrefix(messages.String(), want) {
			t.Errorf("got %q: %v", &messages, err)
		}
	})
}

func TestClusterFetchesLittleForOneDocument(t *testing.T) {
	random, corpus, packs := rand.New(rand.NewPCG(1, 1)), strings.Builder{}, t.TempDir()
	for range 20_000 {
		for range 200 {
			fmt.Fprintf(&corpus, "w%d ", random.IntN(60))
		}
		corpus.WriteByte('\n')
	}
	path := filepath.Join(t.TempDir(), "a.txt")
	if err := os.WriteFile(path, []byte(corpus.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	mustExec(t, "--input", path, "--doc-per", "line", "--format", "pack", "--output", packs)
	size := int64(len(readFolder(t, packs)["part-00000000-00000.pack"]))
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		remote := servers.Upload(t, packs, bucket)
		for _, request := range [][]string{{"--index", "12344"}, {"--id", "a.txt:12345"}} {
			s.Traffic()
			got := mustPrint(t, append([]string{"get", remote, "--as", "text"}, request...)...)
			requests, received := s.Traffic()
			t.Logf("%v: %d requests, %d bytes, of a pack of %d", request, requests, received, size)
			if want := strings.SplitAfter(corpus.String(), "\n")[12344]; got != want || received > size/10 {
				t.Errorf("got %.40q, want %.40q and at most a tenth of the pack", got, want)
			}
		}
	})
}

func TestClusterOutlastsAFailingStore(t *testing.T) {
	for format, flags := range map[string][]string{"docbin": nil, "pack": onJobServer(t, "")} {
		job := newTestJob(t, format)
		servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
			args, out := job.in(t, bucket, flags...)
			var requests, cuts atomic.Int64
			s.Misbehave(t, func(r *http.Request) servers.Fault {
				if requests.Add(1)%7 == 0 {
					return servers.Fault{Status: http.StatusServiceUnavailable}
				}
				return servers.Fault{Cut: servers.IsDownload(r) && cuts.Add(1)%2 == 0, After: 1000}
			})
			mustExec(t, args...)
			s.Misbehave(t, nil)
			checkSameShards(t, out, job.want)
		})
	}
}

func TestClusterNeverSkipsWhatAStoreWithholds(t *testing.T) {
	job := newTestJob(t, "docbin")
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		args, out := job.in(t, bucket, "--on-error", "skip")
		var begun atomic.Bool
		s.Misbehave(t, func(r *http.Request) servers.Fault {
			switch {
			case servers.IsUpload(r):
				begun.Store(true)
			case !begun.Load() || !servers.IsDownload(r) || !strings.Contains(r.URL.Path, ".gz"):
			case strings.HasPrefix(r.Header.Get("Range"), "bytes=0-"):
				return servers.Fault{Cut: true, After: 3000}
			default:
				return servers.Fault{Status: http.StatusForbidden}
			}
			return servers.Fault{}
		})
		mustFail(t, "may-a.jsonl.gz", args...)
		s.Misbehave(t, nil)
		mustExec(t, args...)
		checkSameShards(t, out, job.want)
	})
}

func TestClusterWatchesABucket(t *testing.T) {
	servers.EachStore(t, func(t *testing.T, _ *servers.Store, bucket string) {
		for round, text := range []string{"one\n", "two\n"} {
			watcher := startWatching(t, "--input", bucket+"/in", "--output", bucket+"/out", "--doc-per", "line")
			servers.Put(t, fmt.Sprintf("%s/in/%d.txt", bucket, round), text)
			watcher.await("Added 1 document")
			watcher.interrupt()
		}
		if got := mustPrint(t, "cat", bucket+"/out", "--as", "text"); got != "one\ntwo\n" {
			t.Errorf("got %q", got)
		}
	})
}
