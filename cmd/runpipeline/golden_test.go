//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/dataset"
)

func TestEveryGoldenFolderOpensAndTakesAnAppend(t *testing.T) {
	manifests, err := filepath.Glob("../../testdata/golden/*/manifest.json")
	more := filepath.Join(t.TempDir(), "more.txt")
	if err != nil || len(manifests) == 0 || os.WriteFile(more, []byte("One more."), 0o600) != nil {
		t.Fatalf("got %v: %v", manifests, err)
	}
	// These need what a command cannot give them: all their input at once, or a step of a Go program.
	refusals := map[string]string{"v1-training": "do not go with --shuffle", "v1-dropped": "the option steps was"}
	for _, manifest := range manifests {
		name, folder := filepath.Base(filepath.Dir(manifest)), t.TempDir()
		if err := os.CopyFS(folder, os.DirFS(filepath.Dir(manifest))); err != nil {
			t.Fatal(err)
		}
		args, want := []string{"--input", more, "--append", "--output", folder}, mustExec(t, "cat", folder, "--as", "text")
		if m, _ := dataset.ReadManifest(t.Context(), folder); m.Options["vectors"] != nil {
			args = append(args, "--vectors", "../../testdata/vectors.txt")
		} else if m.Options["cats-key"] != nil {
			args[1] = filepath.Join(t.TempDir(), "more.jsonl")
			if err := os.WriteFile(args[1], []byte(`{"text": "One more.", "label": "news"}`), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if refusals[name] != "" {
			mustFail(t, refusals[name], args...)
		} else {
			mustExec(t, args...)
			want += "One more.\n"
		}
		if got := mustExec(t, "cat", folder, "--as", "text"); got != want || !strings.Contains(mustExec(t, "verify", folder), "intact") {
			t.Errorf("%s ends with %q", name, got[max(len(got)-100, 0):])
		}
	}
}
