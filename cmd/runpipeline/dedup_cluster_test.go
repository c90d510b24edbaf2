//go:build cluster

package main

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/internal/testing/servers"
)

// checkDedupOn runs a job and an append with a runner's flags, and compares the folder with the direct runner's.
// The workers find each input at the path that place gives for it.
func checkDedupOn(t *testing.T, runner []string, method, out string, place func(path string) string) {
	t.Helper()
	random, local := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	may, june := writeNearCopies(t, random, "may"), writeNearCopies(t, random, "june")
	lines, err := os.ReadFile(filepath.Join(june, "june1.jsonl"))
	testSet := filepath.Join(t.TempDir(), "test.jsonl")
	if err != nil || os.WriteFile(testSet, []byte(strings.Join(strings.SplitAfter(string(lines), "\n")[:20], "")), 0o600) != nil {
		t.Fatal("cannot write the test set")
	}
	placedTestSet := place(testSet)
	for _, month := range []string{may, june} {
		flags := []string{"--dedup", method, "--shard-size", "20KB", "--append"}
		mustExec(t, append(flags, "--input", month, "--not-in", testSet, "--output", local)...)
		mustExec(t, slices.Concat(flags, runner, []string{"--input", place(month), "--not-in", placedTestSet, "--output", out})...)
	}
	checkSameShards(t, out, shardsOf(t, local))
	if dropped := mustExec(t, "dropped", out); !strings.Contains(dropped, `"reason":"`+method) || !strings.Contains(dropped, "not-in") {
		t.Errorf("too little was dropped: %.500s", dropped)
	}
	mustExec(t, "verify", out)
}

func TestClusterFlinkFindsTheSameDuplicates(t *testing.T) {
	checkDedupOn(t, onFlink(servers.EmbeddedFlink(t)), "near", t.TempDir(), func(path string) string { return path })
}

func TestClusterFindsTheSameDuplicatesInStores(t *testing.T) {
	servers.EachStore(t, func(t *testing.T, _ *servers.Store, bucket string) {
		checkDedupOn(t, onJobServer(t, ""), "exact", bucket+"/out", func(path string) string { return servers.Upload(t, path, bucket) })
	})
}
