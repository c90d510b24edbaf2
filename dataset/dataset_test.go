package dataset_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/dataset"
)

// readChanged reads a copy of the golden folder in which one file has been changed.
func readChanged(t *testing.T, name string, change func([]byte) []byte) (documents int, err error) {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("../testdata/golden/v1")); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, name), change(data), 0o600); err != nil {
		t.Fatal(err)
	}
	d, err := dataset.Open(t.Context(), folder)
	if err != nil {
		return 0, err
	}
	for _, err := range d.Docs(t.Context()) {
		if err != nil {
			return documents, err
		}
		documents++
	}
	return documents, nil
}

func replace(old, with string) func([]byte) []byte {
	return func(data []byte) []byte { return bytes.Replace(data, []byte(old), []byte(with), 1) }
}

func TestUnknownKeysAreIgnored(t *testing.T) {
	if documents, err := readChanged(t, "manifest.json", replace(`"format"`, `"later": [1], "format"`)); documents != 14 || err != nil {
		t.Errorf("got %d documents and %v", documents, err)
	}
}

func TestDamageIsReported(t *testing.T) {
	const shard = "part-00000001-00000.spacy"
	for _, c := range []struct {
		name   string
		change func([]byte) []byte
		want   string
	}{
		{"manifest.json", replace(`"version": 1`, `"version": 2`), "has version 2, and this build reads version 1"},
		{"manifest.json", replace(`"documents": 14`, `"documents": 15`), "counts 15 documents, and its shards 14"},
		{"manifest.json", replace(shard, "../"+shard), "is not the name of a shard"},
		{"manifest.json", replace(shard, "part-00000001-00009.spacy"), "restore the file"},
		{"manifest.json", func(data []byte) []byte { return data[:100] }, "not a corpuspack manifest, or it is damaged"},
		{shard, func(data []byte) []byte { return data[1:] }, shard + ": the shard is not the one of"},
		{shard, replace("CPDB", "cpdb"), shard + ": the shard has the checksum"},
	} {
		if _, err := readChanged(t, c.name, c.change); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestVectorsOfAReplacedShardAreRefused(t *testing.T) {
	const shard = "part-00000000-00000.spacy"
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("../testdata/golden/v1-vectors")); err != nil {
		t.Fatal(err)
	}
	openVectors := func() error {
		d, err := dataset.Open(t.Context(), filepath.Join(folder, shard))
		if err == nil {
			_, err = d.OpenVectors(t.Context())
		}
		return err
	}
	if err := errors.Join(os.Remove(filepath.Join(folder, "manifest.json")), openVectors()); err != nil {
		t.Fatalf("with the shard's own vectors: %v", err)
	}
	shorter, err := os.ReadFile("../testdata/golden/v1/" + shard)
	if err = errors.Join(err, os.WriteFile(filepath.Join(folder, shard), shorter, 0o600)); err != nil {
		t.Fatal(err)
	}
	if err := openVectors(); err == nil || !strings.Contains(err.Error(), "the vectors beside it are for other documents") {
		t.Errorf("got %v", err)
	}
}

// A CRC of the kind that a shard holds would be the same for every shard.
func TestShardsHaveTheirOwnChecksums(t *testing.T) {
	for _, folder := range []string{"../testdata/golden/v1", "../testdata/golden/v1-pack"} {
		d, err := dataset.Open(t.Context(), folder)
		if err != nil {
			t.Fatal(err)
		}
		shards := d.Manifest().Shards
		if faults := d.Verify(t.Context()); faults != nil || shards[0].Checksum == shards[1].Checksum {
			t.Errorf("%s: %v, and %v", folder, faults, shards)
		}
	}
}
