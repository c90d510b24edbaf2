package read_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/dataset/internal/read"
	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/internal/layout"
)

func TestVerifyCountsTheSkips(t *testing.T) {
	folder := t.TempDir()
	if os.CopyFS(folder, os.DirFS("../../../testdata/golden/v1-skipped")) != nil || os.Truncate(filepath.Join(folder, layout.SkippedName), 0) != nil {
		t.Fatal("cannot make the folder")
	}
	d, err := read.Find(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	if faults := d.Verify(t.Context()); len(faults) != 1 || !strings.Contains(faults[0].Error(), "it lacks some of the") {
		t.Errorf("got %v", faults)
	}
}

func TestVerifyComparesAManifestWithItsFiles(t *testing.T) {
	for _, c := range []struct {
		golden, want string
		change       func(*manifest.Manifest)
	}{
		{"v1", "the shard has the attributes", func(m *manifest.Manifest) { m.Attrs = []string{"ORTH"} }},
		{"v1-pack", "the shard has the attributes", func(m *manifest.Manifest) { m.Attrs = []string{"ORTH"} }},
		{"v1-vectors", "dimensions that the manifest says", func(m *manifest.Manifest) { m.Vectors.Width++ }},
		{"v1-training", "made from other inputs", func(m *manifest.Manifest) { m.Inputs = []manifest.Input{} }},
	} {
		golden, folder := filepath.Join("../../../testdata/golden", c.golden), t.TempDir()
		m, err := manifest.Read(t.Context(), golden)
		if err != nil || os.CopyFS(folder, os.DirFS(golden)) != nil {
			t.Fatal("cannot make the folder", err)
		}
		c.change(m)
		if changed, err := json.Marshal(m); err != nil || os.WriteFile(filepath.Join(folder, "manifest.json"), changed, 0o600) != nil {
			t.Fatal("cannot write the manifest", err)
		}
		d, err := read.Find(t.Context(), folder)
		if err != nil {
			t.Fatal(err)
		}
		if faults := d.Verify(t.Context()); !strings.Contains(fmt.Sprint(faults), c.want) {
			t.Errorf("%s: got %v, want %q", c.golden, faults, c.want)
		}
	}
}
