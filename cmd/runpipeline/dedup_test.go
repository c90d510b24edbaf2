//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// writeNearCopies makes a corpus whose texts are runs of one long list of words, so that they overlap in chains.
func writeNearCopies(t *testing.T, random *rand.Rand, name string) (folder string) {
	t.Helper()
	fixed, words := rand.New(rand.NewPCG(3, 4)), make([]string, 4000)
	for i := range words {
		words[i] = string([]rune{'a' + fixed.Int32N(26), 'a' + fixed.Int32N(26), 'a' + fixed.Int32N(26)})
	}
	folder = t.TempDir()
	for file := range 2 {
		var lines strings.Builder
		for range 700 {
			fmt.Fprintf(&lines, `{"text": %q}`+"\n", strings.Join(words[random.IntN(len(words)-16):][:16], " "))
		}
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprint(name, file, ".jsonl")), []byte(lines.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestAKilledDedupJobResumes(t *testing.T) {
	for _, method := range []string{"exact", "near"} {
		t.Run(method, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(1, 2))
			job := []string{"--input", writeNearCopies(t, random, "may"), "--dedup", method, "--shard-size", "8KB"}
			old := checkKills(t, random, 30, t.TempDir(), job, func(string) {})
			more := []string{"--append", "--input", writeNearCopies(t, random, "june")}
			out := checkKills(t, random, 10, old, more, func(out string) { mustExec(t, "verify", out) })
			if dropped := mustExec(t, "dropped", out); !strings.Contains(dropped[strings.Index(dropped, "june"):], "/may") {
				t.Error("no document of the append is a copy of an earlier one")
			}
		})
	}
}
