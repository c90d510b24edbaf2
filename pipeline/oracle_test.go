//go:build oracle

package pipeline_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/testing/oracle"
	"github.com/corpuspack/corpuspack/pipeline"
)

type comparison struct {
	Documents, Tokens, Differing int64
	Examples                     []string
}

// checkAgainstSpaCy runs the job on files of JSON Lines, and has spaCy load and judge the result.
func checkAgainstSpaCy(t *testing.T, inputs ...string) comparison {
	t.Helper()
	folder := t.TempDir()
	manifest := mustRun(t, pipeline.Options{Inputs: inputs, Output: folder, ShardSize: 8_000_000}).Manifest
	var c comparison
	oracle.Ask(t, &c, "compare.py", append([]string{folder}, inputs...)...)
	t.Logf("%d documents, %d tokens, %d differ", c.Documents, c.Tokens, c.Differing)
	for _, example := range c.Examples {
		t.Error(example)
	}
	if c.Documents != manifest.Documents || c.Tokens != manifest.Tokens {
		t.Errorf("the manifest counts %d documents and %d tokens", manifest.Documents, manifest.Tokens)
	}
	return c
}

func TestOracleBenchmarkCorpus(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob(filepath.Join(oracle.Data(t, "bench"), "*.jsonl.zst"))
	if err != nil {
		t.Fatal(err)
	}
	checkAgainstSpaCy(t, files...)
}

func TestOracleTexts(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{
		{"random", "200000"},
		{"vocabulary"},
		{"code-points", "61"},
		{"urls"},
		{"stalls"},
		{"treebanks", oracle.Data(t, "treebanks")},
		{"files", oracle.Data(t, "languages")},
	} {
		t.Run(args[0], func(t *testing.T) {
			t.Parallel()
			file := filepath.Join(t.TempDir(), "texts.jsonl")
			var made int64
			oracle.Ask(t, &made, "texts.py", slices.Insert(args, 1, file)...)
			if c := checkAgainstSpaCy(t, file); c.Documents != made {
				t.Errorf("%d texts were made, and %d compared", made, c.Documents)
			}
		})
	}
}

func TestOracleMetadata(t *testing.T) {
	checkAgainstSpaCy(t, filepath.Join(sampleCorpus, "articles.jsonl"), writeFile(t, t.TempDir(), "a.jsonl",
		`{"z": [1, 1.0, -0.0, 1e-7, -9223372036854775808, 18446744073709551615], "text": "a", "id": 1, "a": {"nd": {}, "é\n": [[], null]}}`))
}

// The comparison has to be able to fail.
func TestOracleSeesADifference(t *testing.T) {
	folder, inputs := t.TempDir(), t.TempDir()
	mustRun(t, pipeline.Options{Inputs: []string{writeFile(t, inputs, "a.jsonl", `{"id": "a", "text": "one two"}`)}, Output: folder})
	var c comparison
	oracle.Ask(t, &c, "compare.py", folder, writeFile(t, inputs, "b.jsonl", `{"id": "a", "text": "one two "}`))
	if c.Differing != 1 {
		t.Errorf("a missing space went unseen: %+v", c)
	}
}

func TestOracleTrainsOnTheFolder(t *testing.T) {
	folder := t.TempDir()
	mustRun(t, pipeline.Options{Inputs: []string{sampleCorpus}, Output: folder, ShardSize: 1000})
	var got, want []string
	oracle.Ask(t, &got, "facts.py", "corpus", folder)
	for _, doc := range readAll(t, folder) {
		if doc.Len() > 0 { // spaCy's reader passes over empty documents
			want = append(want, doc.Text())
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("spaCy's corpus reader gives %q, want %q", got, want)
	}
}

func TestOracleLoadsTheVersion1Folder(t *testing.T) {
	var c comparison
	if oracle.Ask(t, &c, "compare.py", goldenFolder, goldenDocuments); c.Documents == 0 || c.Differing > 0 {
		t.Errorf("%+v", c)
	}
}

// The corpora are at hand only here. spaCy has judged their DocBins above, so packs need only equal those.
func TestOracleCorporaAsPacks(t *testing.T) {
	bench, languages := oracle.Data(t, "bench"), oracle.Data(t, "languages")
	english := convert(t, pipeline.Options{Format: dataset.Pack}, bench)
	for corpus, packs := range map[string]string{
		bench:     english,
		languages: convert(t, pipeline.Options{Format: dataset.Pack, Codebook: dataset.CodebookPath(english)}, languages),
	} {
		want := readAll(t, convert(t, pipeline.Options{}, corpus))
		if !slices.EqualFunc(readAll(t, packs), want, sameDoc) || !slices.EqualFunc(readAll(t, convert(t, pipeline.Options{}, packs)), want, sameDoc) {
			t.Errorf("%s does not come back from packs", corpus)
		}
	}
}
