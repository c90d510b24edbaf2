package merge_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/dataset/internal/merge"
	"github.com/corpuspack/corpuspack/dataset/internal/read"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
)

const golden = "../../../testdata/golden/v1"

func recordsOf(t *testing.T, path string) (records []document.Record) {
	t.Helper()
	d, err := read.Find(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	if faults := d.Verify(t.Context()); faults != nil {
		t.Fatal(faults)
	}
	for _, shard := range d.Shards {
		for doc, err := range document.Each(shard.Batches(t.Context())) {
			if err != nil {
				t.Fatal(err)
			}
			records = append(records, doc.Record())
		}
	}
	return records
}

func TestEveryFormatIsConvertedToAndCopied(t *testing.T) {
	want := recordsOf(t, golden)
	for _, name := range format.Names() {
		converted, joined := filepath.Join(t.TempDir(), "converted"), filepath.Join(t.TempDir(), "joined")
		if info := format.InfoOf(name); info.Standalone {
			joined += info.Extension
		}
		first, err := merge.Run(t.Context(), merge.Options{Inputs: []string{golden}, Output: converted, Format: name, ShardSize: 1000})
		if err != nil {
			t.Fatal(name, err)
		}
		second, err := merge.Run(t.Context(), merge.Options{Inputs: []string{converted}, Output: joined})
		if err != nil {
			t.Fatal(name, err)
		}
		if m := second.Manifest; m.Format != name || len(m.Shards) != 1 || second.Copied < 2 || second.Copied != len(first.Manifest.Shards) {
			t.Errorf("%s: %d of %d shards were copied, into %d of the format %s", name, second.Copied, len(first.Manifest.Shards), len(m.Shards), m.Format)
		}
		if got := recordsOf(t, joined); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestAWrongFormatIsRefused(t *testing.T) {
	for want, o := range map[string]merge.Options{
		`--format "csv" is not known; use docbin`:     {Output: "out", Format: "csv"},
		"named as a file of another format than pack": {Output: "out.spacy", Format: format.Pack},
	} {
		o.Inputs = []string{golden}
		if err := o.Validate(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
