package transforms_test

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	pipepb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/pipeline_v1"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/direct" //nolint:staticcheck // the runner that opens no port
	"github.com/apache/beam/sdks/v2/go/pkg/beam/testing/passert"
	beamfilter "github.com/apache/beam/sdks/v2/go/pkg/beam/transforms/filter"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/transforms"
)

func init() {
	beam.RegisterType(reflect.TypeFor[dropFn]())
	for _, fn := range []any{keepNone, keepLate, repeatBatch, forkBatch, unposition, keyBySplit, reverseBatches, stamp, checkStamp} {
		beam.RegisterFunction(fn)
	}
}

func TestMain(m *testing.M) {
	beam.Init()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	m.Run()
}

const (
	lines     = 3000
	shardSize = 4000
)

// A harness runs the main graph, with a step of the test's between Tokenize and Bind.
type harness struct {
	runner string
	plan   *input.Plan
}

type step func(beam.Scope, beam.PCollection) beam.PCollection

func parDo(fn any) step {
	return func(s beam.Scope, batches beam.PCollection) beam.PCollection { return beam.ParDo(s, fn, batches) }
}

func filter(keep func(document.Doc) bool) step {
	return func(s beam.Scope, batches beam.PCollection) beam.PCollection {
		return transforms.Filter(s, keep, batches)
	}
}

func unchanged(_ beam.Scope, batches beam.PCollection) beam.PCollection { return batches }

// newHarness plans two splits of several shards each. Their files are UTF-16, which cannot be divided.
func newHarness(t *testing.T, runner string) harness {
	t.Helper()
	folder := t.TempDir()
	for _, name := range []string{"early", "late"} {
		text := []byte{0xFF, 0xFE}
		for i := range lines / 2 {
			for _, b := range fmt.Appendf(nil, "%s can't %d\n", name, i) {
				text = append(text, b, 0)
			}
		}
		if err := os.WriteFile(filepath.Join(folder, name+".txt"), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	plan, err := input.NewPlan(t.Context(), []string{folder}, input.Options{DocPer: input.PerLine, SplitSize: shardSize})
	if err != nil {
		t.Fatal(err)
	}
	return harness{runner, plan}
}

func (h harness) runIn(t *testing.T, folder string, middle step) (beam.PipelineResult, error) {
	p, s := beam.NewPipelineWithRoot()
	job := transforms.NewJob(3)
	defer job.Close()
	in := transforms.InJob(job)
	batches := middle(s, transforms.Tokenize(s, "en", transforms.Read(s, h.plan, in), in))
	records := transforms.Write(s, folder, shardSize, transforms.Bind(s, batches, in), in)
	transforms.CollectShards(s, folder, h.plan, dataset.Settings{}, records, in)
	return beam.Run(t.Context(), h.runner, p)
}

func (h harness) mustRun(t *testing.T, middle step) (*dataset.Manifest, map[string]int64) {
	t.Helper()
	folder := t.TempDir()
	result, err := h.runIn(t, folder, middle)
	if err != nil {
		t.Fatal(err)
	}
	manifest, err := dataset.ReadManifest(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	counters := map[string]int64{}
	for _, c := range result.Metrics().AllMetrics().Counters() {
		if c.Namespace() == "corpuspack" {
			counters[c.Name()] += c.Committed
		}
	}
	return manifest, counters
}

func (h harness) mustFail(t *testing.T, middle step, want string) {
	t.Helper()
	folder := t.TempDir()
	if _, err := h.runIn(t, folder, middle); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
	if _, err := dataset.ReadManifest(t.Context(), folder); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("after %q there is a manifest, or this error: %v", want, err)
	}
}

func keepNone(document.Doc) bool { return false }

func keepLate(doc document.Doc) bool { return strings.HasPrefix(doc.Text(), "late") }

func dropBatch(sequence int, last bool) step {
	return parDo(&dropFn{document.Position{Split: 1, Sequence: sequence, Last: last}})
}

// dropFn loses the batch of a split that has the sequence or is the last, or with neither, all of them.
type dropFn struct{ At document.Position }

func (fn *dropFn) ProcessElement(b *document.Batch, emit func(*document.Batch)) {
	at, whole := b.Position, fn.At.Sequence == 0 && !fn.At.Last
	if lost := at.Split == fn.At.Split && (whole || at.Sequence == fn.At.Sequence || at.Last && fn.At.Last); !lost {
		emit(b)
	}
}

func repeatBatch(b *document.Batch, emit func(*document.Batch)) {
	emit(b)
	emit(b)
}

func forkBatch(b *document.Batch, emit func(*document.Batch)) {
	emit(b.Filter(keepNone))
	emit(b)
}

func unposition(b *document.Batch) *document.Batch {
	moved := *b
	moved.Position = document.Position{}
	return &moved
}

func keyBySplit(b *document.Batch) (int, *document.Batch) { return b.Position.Split, b }

func reverseBatches(_ int, next func(**document.Batch) bool, emit func(*document.Batch)) {
	var all []*document.Batch
	for b := new(document.Batch); next(&b); {
		all = append(all, b)
	}
	for _, b := range slices.Backward(all) {
		emit(b)
	}
}

func reversed(s beam.Scope, batches beam.PCollection) beam.PCollection {
	return beam.ParDo(s, reverseBatches, beam.GroupByKey(s, beam.ParDo(s, keyBySplit, batches)))
}

func stamp(b *document.Batch) (beam.EventTime, *document.Batch) {
	return beam.EventTime(b.Position.Sequence * 1000), b
}

func checkStamp(w beam.Window, at beam.EventTime, piece transforms.Piece) string {
	if at != beam.EventTime(piece.Position.Sequence*1000) {
		return "moved in time"
	}
	if _, global := w.(window.GlobalWindow); global {
		return "global"
	}
	return fmt.Sprint("window ends ", w.MaxTimestamp()-at)
}

var graphTests = map[string]func(*testing.T, harness){
	"counters agree with the manifest": func(t *testing.T, h harness) {
		m, got := h.mustRun(t, filter(keepLate))
		want := map[string]int64{
			"documents_read": lines, "text_bytes": 2*m.TextBytes + lines/2, "tokens": 4 * lines,
			"documents_dropped": lines / 2, "documents_written": lines / 2, "shards": int64(len(m.Shards)),
		}
		for _, in := range m.Inputs {
			want["input_bytes"] += in.Bytes
		}
		for _, shard := range m.Shards {
			want["bytes_written"] += shard.Bytes
		}
		if m.Documents != lines/2 || m.Shards[0].Name != "part-00000001-00000.spacy" || !maps.Equal(got, want) {
			t.Errorf("%d documents from %s on, and counters %v; want %v", m.Documents, m.Shards[0].Name, got, want)
		}
	},
	"reordered or repeated batches give the same shards": func(t *testing.T, h harness) {
		want, _ := h.mustRun(t, unchanged)
		for name, middle := range map[string]step{"reversed": reversed, "reshuffled": beam.Reshuffle, "repeated": parDo(repeatBatch)} {
			if got, _ := h.mustRun(t, middle); len(want.Shards) < 6 || !reflect.DeepEqual(got.Shards, want.Shards) {
				t.Errorf("%s: got %v, want %v", name, got.Shards, want.Shards)
			}
		}
	},
	"a lost batch fails": func(t *testing.T, h harness) {
		for _, lose := range []step{dropBatch(1, false), dropBatch(7, false), dropBatch(0, true), dropBatch(0, false)} {
			h.mustFail(t, lose, fmt.Sprint(h.plan.Splits[1], " is incomplete"))
		}
	},
	"two batches at one position fail": func(t *testing.T, h harness) {
		h.mustFail(t, parDo(forkBatch), "two different batches")
	},
	"a batch without a position fails": func(t *testing.T, h harness) { h.mustFail(t, parDo(unposition), "has no position") },
	"no documents fails":               func(t *testing.T, h harness) { h.mustFail(t, filter(keepNone), "no documents") },
	"a finished folder is not written": func(t *testing.T, h harness) {
		folder := t.TempDir()
		_, first := h.runIn(t, folder, unchanged)
		if _, err := h.runIn(t, folder, filter(keepLate)); first != nil || err == nil || !strings.Contains(err.Error(), "holds a finished job") {
			t.Errorf("got %v, then %v", first, err)
		}
	},
	"batches keep their times and windows": func(t *testing.T, h harness) {
		p, s := beam.NewPipelineWithRoot()
		stamped := beam.ParDo(s, stamp, transforms.Read(s, h.plan))
		for want, batches := range map[string]beam.PCollection{
			"global": stamped, "window ends 999": beam.WindowInto(s, window.NewFixedWindows(time.Second), stamped),
		} {
			seen := beam.ParDo(s, checkStamp, transforms.Bind(s, transforms.Tokenize(s, "en", batches)))
			passert.Equals(s, beamfilter.Distinct(s, beam.WindowInto(s, window.NewGlobalWindows(), seen)), want)
		}
		if _, err := beam.Run(t.Context(), h.runner, p); err != nil {
			t.Error(err)
		}
	},
}

func runGraphTests(t *testing.T, runner string) {
	for name, test := range graphTests {
		t.Run(name, func(t *testing.T) { test(t, newHarness(t, runner)) })
	}
}

func TestDirect(t *testing.T) { runGraphTests(t, "direct") }

// The direct runner needs no description of a step or an element that another process could read.
func TestAGraphCanBeSentToARunner(t *testing.T) {
	plan, folder := newHarness(t, "").plan, t.TempDir()
	p, s := beam.NewPipelineWithRoot()
	pieces := transforms.Bind(s, transforms.AttachRows(s, folder, transforms.Tokenize(s, "en", transforms.Read(s, plan))))
	transforms.CollectShards(s, folder, plan, dataset.Settings{}, transforms.Write(s, folder, shardSize, pieces))
	transforms.MergeBytes(s, beam.Reshuffle(s, pieces))
	edges, _, err := p.Build()
	if err == nil {
		_, err = graphx.Marshal(edges, &graphx.Options{Environment: &pipepb.Environment{}})
	}
	if err != nil {
		t.Error(err)
	}
}

func TestFilterRefusesAClosure(t *testing.T) {
	defer func() {
		if message := fmt.Sprint(recover()); !strings.Contains(message, "is a closure") {
			t.Errorf("got %s", message)
		}
	}()
	_, s := beam.NewPipelineWithRoot()
	transforms.Filter(s, func(d document.Doc) bool { return d.ID() == t.Name() }, beam.PCollection{})
}
