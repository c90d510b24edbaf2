package manifest_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/internal/format"
)

func TestAManifestIsCheckedAgainstItself(t *testing.T) {
	for _, c := range []struct {
		golden, want string
		change       func(*manifest.Manifest)
	}{
		{"v1", "none of its inputs has the split", func(m *manifest.Manifest) { m.Inputs = []manifest.Input{} }},
		{"v1", "none of its inputs has the split", func(m *manifest.Manifest) { m.Inputs = m.Inputs[:1] }},
		{"v1", "the splits 3 to 2", func(m *manifest.Manifest) { m.Inputs[0].Splits = [2]int{3, 2} }},
		{"v1", "twice", func(m *manifest.Manifest) {
			first := m.Shards[0]
			m.Shards = slices.Insert(m.Shards, 0, first)
			m.Documents, m.Tokens, m.TextBytes = m.Documents+first.Documents, m.Tokens+first.Tokens, m.TextBytes+first.TextBytes
		}},
		{"v1", " after ", func(m *manifest.Manifest) { slices.Reverse(m.Shards) }},
		{"v1", "tokens, and its shards", func(m *manifest.Manifest) { m.Tokens++ }},
		{"v1", "tokens, and its shards", func(m *manifest.Manifest) { m.Shards[0].Tokens++ }},
		{"v1", "bytes of text, and its shards", func(m *manifest.Manifest) { m.TextBytes-- }},
		{"v1", `the checksum ""`, func(m *manifest.Manifest) { m.Shards[0].Checksum = "" }},
		{"v1", "its attrs", func(m *manifest.Manifest) { m.Attrs = []string{"ORTH", "COLOUR"} }},
		{"v1", "its options say pack", func(m *manifest.Manifest) { m.Options["format"] = format.Pack }},
		{"v1", "what was lost", func(m *manifest.Manifest) { m.Skipped = -1 }},
		{"v1-skipped", "what was lost", func(m *manifest.Manifest) { m.Skipped = 0 }},
		{"v1-vectors", "what it says of vectors", func(m *manifest.Manifest) { m.Vectors = nil }},
		{"v1-vectors", "what it says of vectors", func(m *manifest.Manifest) { m.Shards[0].Files = m.Shards[0].Files[1:] }},
		{"v1-vectors", "is not the name of a file beside", func(m *manifest.Manifest) { m.Shards[0].Files[0].Name += ".mine" }},
		{"v1-training", "its parts are", func(m *manifest.Manifest) { m.Parts[1].Name = manifest.Train }},
		{"v1-training", "tokens, and its shards", func(m *manifest.Manifest) { m.Parts[0].Tokens++ }},
	} {
		m, err := manifest.Read(t.Context(), filepath.Join("../../testdata/golden", c.golden))
		if err != nil {
			t.Fatal(err)
		}
		c.change(m)
		folder := t.TempDir()
		if changed, err := json.Marshal(m); err != nil || os.WriteFile(filepath.Join(folder, "manifest.json"), changed, 0o600) != nil {
			t.Fatal("cannot write the manifest", err)
		}
		if _, err := manifest.Read(t.Context(), folder); !errors.Is(err, manifest.ErrDamaged) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func FuzzManifest(f *testing.F) {
	for _, golden := range []string{"v1", "v1-vectors", "v1-training"} {
		file, err := os.ReadFile(filepath.Join("../../testdata/golden", golden, "manifest.json"))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(file)
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, file []byte) {
		if err := os.WriteFile(filepath.Join(folder, "manifest.json"), file, 0o600); err != nil {
			t.Fatal(err)
		}
		m, err := manifest.Read(t.Context(), folder)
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
