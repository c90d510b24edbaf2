package transforms_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/transforms"
)

func init() { beam.RegisterFunction(checkBounded) }

func checkBounded(batch *document.Batch) (*document.Batch, error) {
	size := 0
	for doc := range batch.Docs() {
		size += len(doc.ID()) + len(doc.Meta()) + len(doc.Extras().Cats) + 4*len(doc.Vector())
	}
	if size > document.MaxBatchData {
		return nil, fmt.Errorf("a batch of %d documents holds %d bytes", batch.Len(), size)
	}
	return batch, nil
}

func newFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func mustPlan(t *testing.T, path string, o input.Options) *input.Plan {
	t.Helper()
	plan, err := input.NewPlan(t.Context(), []string{path}, o)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// writeBounded writes the batches that a graph makes to a new folder, and fails if one is too large.
func writeBounded(t *testing.T, plan *input.Plan, batches func(beam.Scope) beam.PCollection) (folder string, documents int64) {
	t.Helper()
	folder = t.TempDir()
	p, s := beam.NewPipelineWithRoot()
	pieces := transforms.Bind(s, beam.ParDo(s, checkBounded, batches(s)))
	transforms.CollectShards(s, folder, plan, dataset.Settings{}, transforms.Write(s, folder, 32e6, pieces))
	if _, err := beam.Run(t.Context(), "direct", p); err != nil {
		t.Fatal(err)
	}
	manifest, err := dataset.ReadManifest(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	return folder, manifest.Documents
}

func readAndTokenize(s beam.Scope, plan *input.Plan) beam.PCollection {
	return transforms.Tokenize(s, "en", transforms.Read(s, plan))
}

func zipped(t *testing.T, name, content string) string {
	t.Helper()
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	member, err := w.Create(name)
	if err == nil {
		_, err = member.Write([]byte(content))
	}
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return archive.String()
}

func TestBatchesStayBoundedInWritingAndReading(t *testing.T) {
	const documents = 550
	long, words := strings.Repeat("x", 40_000), strings.Repeat("a ", documents)
	tiny := strings.Repeat(`{"text":"a","label":"a"}`+"\n", documents)
	manyLabels := []string{"a"}
	for i := range 400 {
		manyLabels = append(manyLabels, fmt.Sprint(long[:90], i))
	}
	cut := func(s beam.Scope, batches beam.PCollection) beam.PCollection {
		return transforms.Cut(s, transforms.CutOptions{MaxTokens: 1}, batches)
	}
	label := func(cats ...string) step {
		return func(s beam.Scope, batches beam.PCollection) beam.PCollection {
			return transforms.Label(s, transforms.LabelOptions{Cats: cats}, batches)
		}
	}
	table := newFile(t, "wide.txt", "a"+strings.Repeat(" 1", 10_000)+"\n")
	for name, c := range map[string]struct {
		file, content, catsKey string
		grow                   step
	}{
		"metadata in each piece": {"a.jsonl", fmt.Sprintf(`{"text":%q,"note":%q}`, words, long), "", cut},
		"an id in each piece":    {"a.jsonl", fmt.Sprintf(`{"text":%q,"id":%q}`, words, long), "", cut},
		"many labels":            {"a.jsonl", tiny, "label", label(manyLabels...)},
		"a long name in each id": {"a.zip", zipped(t, long+".jsonl", tiny), "", unchanged},
		"cats in each piece": {"a.jsonl", fmt.Sprintf(`{"text":%q,"label":"a"}`, words), "label", func(s beam.Scope, batches beam.PCollection) beam.PCollection {
			return cut(s, label("a", long)(s, batches))
		}},
		"wide vectors": {"a.jsonl", tiny, "", func(s beam.Scope, batches beam.PCollection) beam.PCollection {
			return transforms.AttachVectors(s, transforms.VectorOptions{Path: table}, batches)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			plan := mustPlan(t, newFile(t, c.file, c.content), input.Options{CatsKey: c.catsKey})
			folder, written := writeBounded(t, plan, func(s beam.Scope) beam.PCollection { return c.grow(s, readAndTokenize(s, plan)) })
			if written != documents {
				t.Fatalf("%d documents were written", written)
			}
			// To keep the test quick, only these two are read back.
			if name != "an id in each piece" && name != "cats in each piece" {
				return
			}
			stored := mustPlan(t, folder, input.Options{})
			_, read := writeBounded(t, stored, func(s beam.Scope) beam.PCollection { return transforms.Read(s, stored) })
			shuffle := transforms.ShuffleOptions{Folder: folder, Plan: plan}
			p, s := beam.NewPipelineWithRoot()
			transforms.Deal(s, shuffle)
			if _, err := beam.Run(t.Context(), "direct", p); err != nil {
				t.Fatal(err)
			}
			_, shuffled := writeBounded(t, plan, func(s beam.Scope) beam.PCollection { return transforms.Gather(s, shuffle) })
			if read != documents || shuffled != documents {
				t.Errorf("%d documents were read and %d shuffled", read, shuffled)
			}
		})
	}
}

func TestBatchesOfAPackCloseOnIDs(t *testing.T) {
	const documents = 250
	b := document.NewBuilder()
	for range documents {
		b.Add(document.Token{Text: "a"})
		b.End(strings.Repeat("x", 100_000), "", document.Extras{})
	}
	packer, err := huffman.NewPacker(huffman.NewCounts().Codebook())
	if err != nil {
		t.Fatal(err)
	}
	pack, err := packer.PackBatch(b.Batch())
	if err != nil {
		t.Fatal(err)
	}
	file, err := huffman.Load(pack)
	if err != nil {
		t.Fatal(err)
	}
	read := 0
	for batch, err := range file.Batches(packer) {
		if err == nil {
			_, err = checkBounded(batch)
		}
		if err != nil {
			t.Fatal(err)
		}
		read += batch.Len()
	}
	if read != documents {
		t.Errorf("%d documents were read", read)
	}
}
