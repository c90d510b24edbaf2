package transforms_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window/trigger"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/testing/passert"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/transforms"
)

func init() {
	beam.RegisterFunction(batchLength)
	beam.RegisterFunction(isNoLetter)
	graphTests["a PCollection of one's own is written, in any order"] = testArrangeAndWrite
	graphTests["each window gets a folder, once"] = testWriteWindows
	graphTests["a window that is left without documents does not stop the stream"] = testEmptiedWindow
	graphTests["a window's records share batches"] = testBatchesUnderWindows
}

// storedTexts returns the texts of a folder that is intact, sorted.
func storedTexts(t *testing.T, folder string) (texts []string) {
	t.Helper()
	d, err := dataset.Open(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	for doc, err := range d.Docs(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, doc.Text())
	}
	if faults := d.Verify(t.Context()); faults != nil {
		t.Error(faults)
	}
	slices.Sort(texts)
	return texts
}

func testArrangeAndWrite(t *testing.T, h harness) {
	write := func(splits int, texts []string) *dataset.Manifest {
		folder := t.TempDir()
		p, s := beam.NewPipelineWithRoot()
		batches, plan := transforms.Arrange(s, splits, beam.CreateList(s, texts))
		records := transforms.Write(s, folder, shardSize, transforms.Bind(s, transforms.Tokenize(s, "en", batches)))
		transforms.CollectShards(s, folder, plan, dataset.Settings{}, records)
		if _, err := beam.Run(t.Context(), h.runner, p); err != nil {
			t.Fatalf("%.2000v", err)
		}
		if got := storedTexts(t, folder); !slices.Equal(got, slices.Sorted(slices.Values(texts))) {
			t.Errorf("%d of %d texts are stored", len(got), len(texts))
		}
		m, _ := dataset.ReadManifest(t.Context(), folder)
		return m
	}
	write(8, []string{"most splits are empty", "twice", "twice"})
	texts := make([]string, 2*document.BatchDocs+500)
	for i := range texts {
		texts[i] = fmt.Sprint("text ", i)
	}
	forward := write(2, texts)
	slices.Reverse(texts)
	if backward := write(2, texts); len(forward.Shards) < 4 || fmt.Sprint(forward.Shards) != fmt.Sprint(backward.Shards) {
		t.Errorf("got %v, and then %v", forward.Shards, backward.Shards)
	}
}

// byLength puts each word in a window of two seconds, by its length.
func byLength(s beam.Scope, words ...string) beam.PCollection {
	return beam.WindowInto(s, window.NewFixedWindows(2*time.Second), beam.ParDo(s, atItsLength, beam.CreateList(s, words)))
}

func testWriteWindows(t *testing.T, h harness) {
	for _, format := range []string{dataset.DocBin, dataset.Pack} {
		folder := t.TempDir()
		codebook, _ := withoutBeam(t, h)
		if err := os.WriteFile(dataset.CodebookPath(folder), codebook, 0o600); err != nil {
			t.Fatal(err)
		}
		write := func(words ...string) error {
			p, s := beam.NewPipelineWithRoot()
			batches, plan := transforms.Arrange(s, 3, byLength(s, words...))
			pieces := transforms.Encode(s, format, folder, transforms.Tokenize(s, "en", batches))
			transforms.WriteWindows(s, folder, shardSize, plan, dataset.Settings{}, pieces)
			_, err := beam.Run(t.Context(), h.runner, p)
			return err
		}
		// The second run replays the first, and has a window more.
		for _, words := range [][]string{{"a", "ox", "bee", "I"}, {"I", "bee", "wasp", "ox", "a"}} {
			if err := write(words...); err != nil {
				t.Fatalf("%.2000v", err)
			}
		}
		if err := write("ox", "cow"); !strings.Contains(fmt.Sprint(err), "00-00-02Z: this window has been written before") {
			t.Errorf("other documents for a finished window give %.2000v", err)
		}
		for second, want := range map[int]string{0: "I a", 2: "bee ox", 4: "wasp"} {
			if got := storedTexts(t, filepath.Join(folder, fmt.Sprintf("1970-01-01T00-00-%02dZ", second))); strings.Join(got, " ") != want {
				t.Errorf("%s, from second %d: got %q", format, second, got)
			}
		}
		if got := storedTexts(t, folder); len(got) != 5 {
			t.Errorf("the folders together have %q", got)
		}
	}
}

func isNoLetter(doc document.Doc) bool { return len(doc.Text()) > 1 }

func testEmptiedWindow(t *testing.T, h harness) {
	codebook, _ := withoutBeam(t, h)
	for _, format := range []string{dataset.DocBin, dataset.Pack, "jsonl"} {
		folder := t.TempDir()
		if err := os.WriteFile(dataset.CodebookPath(folder), codebook, 0o600); err != nil {
			t.Fatal(err)
		}
		for range 2 { // the second is a replay
			p, s := beam.NewPipelineWithRoot()
			batches, plan := transforms.Arrange(s, 2, byLength(s, "a", "ox", "I"))
			pieces := transforms.Encode(s, format, folder, transforms.Filter(s, isNoLetter, transforms.Tokenize(s, "en", batches)))
			transforms.WriteWindows(s, folder, shardSize, plan, dataset.Settings{}, pieces)
			if _, err := beam.Run(t.Context(), h.runner, p); err != nil {
				t.Fatalf("%s: %.2000v", format, err)
			}
		}
		m, err := dataset.ReadManifest(t.Context(), filepath.Join(folder, "1970-01-01T00-00-00Z"))
		if got := storedTexts(t, folder); err != nil || m.Drops.Total() != 2 || !slices.Equal(got, []string{"ox"}) {
			t.Errorf("%s: got %q, and %+v: %v", format, got, m, err)
		}
	}
}

func batchLength(b *document.Batch) int { return b.Len() }

func testBatchesUnderWindows(t *testing.T, h harness) {
	p, s := beam.NewPipelineWithRoot()
	batches, _ := transforms.Arrange(s, 1, byLength(s, "a", "ox", "wasp", "bee", "cow", "I"))
	passert.Equals(s, beam.WindowInto(s, window.NewGlobalWindows(), beam.ParDo(s, batchLength, batches)), 2, 3, 1)
	if _, err := beam.Run(t.Context(), h.runner, p); err != nil {
		t.Errorf("%.2000v", err)
	}
}

func TestArrangingNothingSaysThatThereAreNoDocuments(t *testing.T) {
	folder := t.TempDir()
	p, s := beam.NewPipelineWithRoot()
	batches, plan := transforms.Arrange(s, 2, beam.CreateList(s, []string{}))
	records := transforms.Write(s, folder, shardSize, transforms.Bind(s, transforms.Tokenize(s, "en", batches)))
	transforms.CollectShards(s, folder, plan, dataset.Settings{}, records)
	if _, err := beam.Run(t.Context(), "direct", p); !strings.Contains(fmt.Sprint(err), "no documents were found") {
		t.Errorf("got %.2000v", err)
	}
}

func TestArrangeRefusesWindowsThatFireAgain(t *testing.T) {
	for _, option := range []beam.WindowIntoOption{beam.Trigger(trigger.AfterCount(5)), beam.AllowedLateness(time.Minute)} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, "needs each window once") {
					t.Errorf("got %s", got)
				}
			}()
			_, s := beam.NewPipelineWithRoot()
			transforms.Arrange(s, 1, beam.WindowInto(s, window.NewFixedWindows(time.Second), beam.Create(s, "a"), option))
		}()
	}
}
