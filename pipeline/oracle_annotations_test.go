//go:build oracle

package pipeline_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/testing/oracle"
	"github.com/corpuspack/corpuspack/pipeline"
)

func judge(t *testing.T, args ...string) {
	t.Helper()
	var c comparison
	oracle.Ask(t, &c, "annotations.py", args...)
	if t.Logf("%s: %d compared, %d differ", args[0], c.Documents, c.Differing); c.Documents == 0 || c.Differing > 0 {
		t.Errorf("%v: %q", args, c.Examples)
	}
}

func bytesIn(t *testing.T, folder string) (size int) {
	for _, content := range contents(t, folder) {
		size += len(content)
	}
	return size
}

func TestOracleAnnotatedDocumentsComeBack(t *testing.T) {
	t.Parallel()
	corpora, _ := filepath.Glob(filepath.Join(oracle.Data(t, "bench"), "*.jsonl.zst"))
	theirs := t.TempDir()
	oracle.Ask(t, new(int), "annotations.py", append([]string{"annotate", theirs, oracle.Model(t, "en_core_web_sm"), "700"}, corpora...)...)

	merged := mustMerge(t, "a.spacy", 0, theirs)
	packs := convert(t, pipeline.Options{Format: dataset.Pack}, merged)
	judge(t, "compare", convert(t, pipeline.Options{ShardSize: 100_000}, packs), theirs)
	judge(t, "compare", mustMerge(t, "a.spacy", 0, mustMerge(t, "shards", 50_000, mustMerge(t, "a.pack", 0, theirs))), theirs)

	share := float64(bytesIn(t, packs)) / float64(bytesIn(t, theirs))
	if t.Logf("the packs take %.0f%% of spaCy's %d bytes, and our DocBin %d", 100*share, bytesIn(t, theirs), bytesIn(t, filepath.Dir(merged))); share > 0.5 {
		t.Error("that is over half")
	}
}

func TestOracleOddFilesComeBack(t *testing.T) {
	folder := t.TempDir()
	var names []string
	oracle.Ask(t, &names, "annotations.py", "oddities", folder)
	for _, name := range names {
		theirs := filepath.Join(folder, name+".spacy")
		judge(t, "compare", mustMerge(t, "a.spacy", 0, mustMerge(t, "a.pack", 0, theirs)), theirs)
	}
	// Together they get columns that each lacks.
	judge(t, "compare", convert(t, pipeline.Options{}, folder), folder)

	var c comparison
	if oracle.Ask(t, &c, "annotations.py", "compare", filepath.Join(folder, "orth.spacy"), filepath.Join(folder, "starts.spacy")); c.Differing == 0 {
		t.Error("the comparison cannot fail")
	}
}

func decompressed(t *testing.T, path string) string {
	t.Helper()
	file, err := os.ReadFile(path)
	if err == nil && filepath.Ext(path) == ".zst" {
		file, err = zstd.DecodeTo(nil, file)
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(file)
}

func TestOracleTreebanks(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob(filepath.Join(oracle.Data(t, "treebanks"), "*.conllu.zst"))
	if len(files) == 0 {
		t.Fatal("there are no treebanks")
	}
	for _, file := range append(files, sampleTreebank) {
		folder, original := convert(t, pipeline.Options{}, file), decompressed(t, file)
		file = writeFile(t, t.TempDir(), "a.conllu", original)
		judge(t, "treebank", folder, file, t.TempDir())
		if printAs(t, "conllu", convert(t, pipeline.Options{Format: dataset.Pack}, folder)) != original {
			t.Errorf("%.60q does not come back byte for byte", original)
		}
		// Without the metadata, the annotations alone have to carry it.
		o := pipeline.Options{}
		o.Input.NoMeta = true
		printed := writeFile(t, t.TempDir(), "a.conllu", printAs(t, "conllu", convert(t, o, file)))
		judge(t, "treebank", convert(t, o, printed), file, t.TempDir())
	}
}

func TestOracleTrainsOnATreebank(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob(filepath.Join(oracle.Data(t, "treebanks"), "en*dev*.conllu.zst"))
	var scores [2]float64
	oracle.Ask(t, &scores, "annotations.py", "train", convert(t, pipeline.Options{ShardSize: 50_000}, files...), t.TempDir())
	if t.Logf("tags and heads score %.2f", scores); scores[0] < 0.3 || scores[1] < 0.1 {
		t.Error("it has learnt nothing")
	}
}
