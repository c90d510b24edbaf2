//go:build cluster

package main

import (
	"errors"
	"io/fs"
	"reflect"
	"slices"
	"testing"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/internal/testing/servers"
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
			got, err := dataset.ReadManifest(t.Context(), storage.Join(out, side))
			want, wantErr := dataset.ReadManifest(t.Context(), storage.Join(local, side))
			if err != nil || wantErr != nil || !reflect.DeepEqual(got.Shards, want.Shards) || *got.Vocabulary != *want.Vocabulary {
				t.Errorf("%s is %+v, %v; want %+v, %v", side, got, err, want, wantErr)
			}
			checkGone(t, out+"/"+side+"/.unshuffled/part-00000000-00000.spacy")
		}
		mustExec(t, "verify", out)
		mustFail(t, "labelled.jsonl: line 2", slices.Concat(paths, onJobServer(t, ""), []string{"--force", "--cats-key", "label", "--labels", "travel"})...)
		checkGone(t, out+"/train/part-00000000-00000.spacy")
	})
}

// checkGone takes a file, since some stores go on listing an empty folder.
func checkGone(t *testing.T, path string) {
	t.Helper()
	if _, err := storage.Stat(t.Context(), path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%s is left: %v", path, err)
	}
}
