//go:build cluster

package main

import (
	"slices"
	"testing"

	"github.com/corpuspack/corpuspack/internal/servers"
	"github.com/corpuspack/corpuspack/internal/storage"
)

func TestClusterMakesTheSameTrainingSets(t *testing.T) {
	const source = "../../testdata/labelled.jsonl"
	flags := []string{"--cats-key", "label", "--ents-key", "spans", "--holdout", "0.25", "--shuffle", "--seed", "3", "--max-tokens", "12", "--token-rows"}
	local := t.TempDir()
	mustExec(t, append(flags, "--input", source, "--output", local)...)
	servers.EachStore(t, func(t *testing.T, _ *servers.Store, bucket string) {
		out := bucket + "/out"
		paths := []string{"--input", servers.Upload(t, source, bucket), "--output", out}
		mustExec(t, slices.Concat(flags, paths, onJobServer(t, ""))...)
		for _, side := range []string{"train", "dev"} {
			checkSameShards(t, storage.Join(out, side), shardsOf(t, storage.Join(local, side)))
		}
		mustExec(t, "verify", out)
		mustFail(t, "labelled.jsonl: line 2", slices.Concat(paths, onJobServer(t, ""), []string{"--force", "--cats-key", "label", "--labels", "travel"})...)
		if names, err := storage.List(t.Context(), out); err != nil || slices.Contains(names, "train") {
			t.Errorf("after --force the folder has %v, %v", names, err)
		}
	})
}
