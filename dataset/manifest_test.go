package dataset_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/dataset"
)

func TestAManifestIsCheckedAgainstItself(t *testing.T) {
	for _, c := range []struct {
		golden, want string
		change       func(*dataset.Manifest)
	}{
		{"v1", "none of its inputs has the split", func(m *dataset.Manifest) { m.Inputs = []dataset.Input{} }},
		{"v1", "none of its inputs has the split", func(m *dataset.Manifest) { m.Inputs = m.Inputs[:1] }},
		{"v1", "the splits 3 to 2", func(m *dataset.Manifest) { m.Inputs[0].Splits = [2]int{3, 2} }},
		{"v1", "twice", func(m *dataset.Manifest) {
			first := m.Shards[0]
			m.Shards = slices.Insert(m.Shards, 0, first)
			m.Documents, m.Tokens, m.TextBytes = m.Documents+first.Documents, m.Tokens+first.Tokens, m.TextBytes+first.TextBytes
		}},
		{"v1", " after ", func(m *dataset.Manifest) { slices.Reverse(m.Shards) }},
		{"v1", "tokens, and its shards", func(m *dataset.Manifest) { m.Tokens++ }},
		{"v1", "tokens, and its shards", func(m *dataset.Manifest) { m.Shards[0].Tokens++ }},
		{"v1", "bytes of text, and its shards", func(m *dataset.Manifest) { m.TextBytes-- }},
		{"v1", `the checksum ""`, func(m *dataset.Manifest) { m.Shards[0].Checksum = "" }},
		{"v1", "its attrs", func(m *dataset.Manifest) { m.Attrs = []string{"ORTH", "COLOUR"} }},
		{"v1", "its options say pack", func(m *dataset.Manifest) { m.Options["format"] = dataset.Pack }},
		{"v1", "what was lost", func(m *dataset.Manifest) { m.Skipped = -1 }},
		{"v1-skipped", "what was lost", func(m *dataset.Manifest) { m.Skipped = 0 }},
		{"v1-vectors", "what it says of vectors", func(m *dataset.Manifest) { m.Vectors = nil }},
		{"v1-vectors", "what it says of vectors", func(m *dataset.Manifest) { m.Shards[0].Files = m.Shards[0].Files[1:] }},
		{"v1-vectors", "is not the name of a file beside", func(m *dataset.Manifest) { m.Shards[0].Files[0].Name += ".mine" }},
		{"v1-training", "its parts are", func(m *dataset.Manifest) { m.Parts[1].Name = dataset.Train }},
		{"v1-training", "tokens, and its shards", func(m *dataset.Manifest) { m.Parts[0].Tokens++ }},
	} {
		m, err := dataset.ReadManifest(t.Context(), filepath.Join("../testdata/golden", c.golden))
		if err != nil {
			t.Fatal(err)
		}
		c.change(m)
		folder := t.TempDir()
		if changed, err := json.Marshal(m); err != nil || os.WriteFile(filepath.Join(folder, "manifest.json"), changed, 0o600) != nil {
			t.Fatal("cannot write the manifest", err)
		}
		if _, err := dataset.Open(t.Context(), folder); err == nil || !strings.Contains(err.Error(), "the manifest is damaged") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestVerifyCountsTheSkips(t *testing.T) {
	folder := t.TempDir()
	if os.CopyFS(folder, os.DirFS("../testdata/golden/v1-skipped")) != nil || os.Truncate(filepath.Join(folder, dataset.SkippedName), 0) != nil {
		t.Fatal("cannot make the folder")
	}
	d, err := dataset.Open(t.Context(), folder)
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
		change       func(*dataset.Manifest)
	}{
		{"v1", "the shard has the attributes", func(m *dataset.Manifest) { m.Attrs = []string{"ORTH"} }},
		{"v1-pack", "the shard has the attributes", func(m *dataset.Manifest) { m.Attrs = []string{"ORTH"} }},
		{"v1-vectors", "dimensions that the manifest says", func(m *dataset.Manifest) { m.Vectors.Width++ }},
		{"v1-training", "made from other inputs", func(m *dataset.Manifest) { m.Inputs = []dataset.Input{} }},
	} {
		golden, folder := filepath.Join("../testdata/golden", c.golden), t.TempDir()
		m, err := dataset.ReadManifest(t.Context(), golden)
		if err != nil || os.CopyFS(folder, os.DirFS(golden)) != nil {
			t.Fatal("cannot make the folder", err)
		}
		c.change(m)
		if changed, err := json.Marshal(m); err != nil || os.WriteFile(filepath.Join(folder, "manifest.json"), changed, 0o600) != nil {
			t.Fatal("cannot write the manifest", err)
		}
		d, err := dataset.Open(t.Context(), folder)
		if err != nil {
			t.Fatal(err)
		}
		if faults := d.Verify(t.Context()); !strings.Contains(fmt.Sprint(faults), c.want) {
			t.Errorf("%s: got %v, want %q", c.golden, faults, c.want)
		}
	}
}

func FuzzManifest(f *testing.F) {
	for _, golden := range []string{"v1", "v1-vectors", "v1-training"} {
		manifest, err := os.ReadFile(filepath.Join("../testdata/golden", golden, "manifest.json"))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(manifest)
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, manifest []byte) {
		if err := os.WriteFile(filepath.Join(folder, "manifest.json"), manifest, 0o600); err != nil {
			t.Fatal(err)
		}
		m, err := dataset.ReadManifest(t.Context(), folder)
		if err != nil {
			return
		}
		for _, shard := range m.Shards {
			if firstOfAppend := fmt.Sprintf("part-%08d", m.NextSplit()); strings.HasPrefix(shard.Name, firstOfAppend+"-") {
				t.Errorf("an append would write %s again", shard.Name)
			}
		}
	})
}
