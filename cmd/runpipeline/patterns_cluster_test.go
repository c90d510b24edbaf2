//go:build cluster

package main

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/corpuspack/corpuspack/dataset"
)

func TestClusterSetsTheSameEntities(t *testing.T) {
	folder := t.TempDir()
	patterns, local, remote := filepath.Join(folder, "patterns.jsonl"), filepath.Join(folder, "local"), filepath.Join(folder, "remote")
	const file = `{"label": "FOOD", "pattern": "the rice"}` + "\n" + `{"label": "NAME", "pattern": [{"IS_TITLE": true, "IS_STOP": false, "OP": "+"}]}`
	if err := os.WriteFile(patterns, []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	flags := []string{"--input", "../../testdata/labelled.jsonl", "--ents-key", "spans", "--patterns", patterns}
	mustExec(t, append(flags, "--output", local)...)
	mustExec(t, slices.Concat(flags, []string{"--output", remote}, onJobServer(t, ""))...)
	got, err := dataset.ReadManifest(t.Context(), remote)
	want, wantErr := dataset.ReadManifest(t.Context(), local)
	if err != nil || wantErr != nil || !reflect.DeepEqual(got.Shards, want.Shards) || !reflect.DeepEqual(got.Labels, want.Labels) || got.Labels.Entities["FOOD"] != 1 {
		t.Errorf("got %+v, %v; want %+v, %v", got, err, want, wantErr)
	}
}
