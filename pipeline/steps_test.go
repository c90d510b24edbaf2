package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/pipeline"
	"github.com/corpuspack/corpuspack/transforms"
)

func init() {
	transforms.RegisterStep(dropMultiples{})
	transforms.RegisterStep(namedStep{})
}

// dropMultiples takes documents whose text starts with a number.
type dropMultiples struct {
	Of          int
	AfterTokens bool
}

func (d dropMultiples) Name() string      { return fmt.Sprint("multiples-of-", d.Of) }
func (d dropMultiples) NeedsTokens() bool { return d.AfterTokens }

func (d dropMultiples) Prepare(context.Context) (transforms.Prepared, error) {
	return transforms.Prepared{Apply: func(batch *document.Batch) (*document.Batch, error) {
		if hasTokens := batch.Tokens() != nil; hasTokens != d.AfterTokens {
			return nil, errors.New("the tokenizer is in the wrong place")
		}
		return batch.Drop(d.Name(), func(doc document.Doc) string {
			if n, _ := strconv.Atoi(strings.Fields(doc.Text())[0]); n%d.Of == 0 {
				return []string{"even", "odd"}[n%2]
			}
			return ""
		}), nil
	}}, nil
}

// numberedJob has a document for each number from first to last, and drops the multiples of 5 and then those of 3.
func numberedJob(t *testing.T, first, last int) (o pipeline.Options, wantDrops []document.Drop) {
	t.Helper()
	var lines strings.Builder
	for n := first; n <= last; n++ {
		fmt.Fprintf(&lines, "{\"id\": \"%d\", \"text\": \"%[1]d is a number.\"}\n", n)
		if i := slices.IndexFunc([]int{5, 3}, func(of int) bool { return n%of == 0 }); i >= 0 {
			doc := document.NewBatch(document.Record{ID: fmt.Sprint(n), Text: fmt.Sprint(n, " is a number.")}).Doc(0)
			wantDrops = append(wantDrops, doc.Dropped([]string{"multiples-of-5", "multiples-of-3"}[i], []string{"even", "odd"}[n%2]))
		}
	}
	o.Inputs = []string{writeFile(t, t.TempDir(), fmt.Sprint(first, ".jsonl"), lines.String())}
	o.Output, o.ShardSize = t.TempDir(), 4000
	o.Steps = []transforms.Step{dropMultiples{Of: 5}, dropMultiples{Of: 3, AfterTokens: true}}
	return o, wantDrops
}

func checkDrops(t *testing.T, folder string, read int64, want []document.Drop) {
	t.Helper()
	d, err := dataset.Open(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	var got []document.Drop
	for drop, err := range d.Drops(t.Context()) {
		if got = append(got, drop); err != nil {
			t.Fatal(err)
		}
	}
	m := d.Manifest()
	if !slices.Equal(got, want) || fmt.Sprint(m.Drops) != fmt.Sprint(document.CountDrops(want)) || m.Documents+m.Drops.Total() != read {
		t.Errorf("%d documents are kept, and %v dropped, from %.200v", m.Documents, m.Drops, fmt.Sprint(got))
	}
	if faults := d.Verify(t.Context()); faults != nil {
		t.Error(faults)
	}
}

func TestEveryDropIsListedOnceInInputOrder(t *testing.T) {
	for name, change := range map[string]func(*pipeline.Options){
		"plain":    func(*pipeline.Options) {},
		"packs":    func(o *pipeline.Options) { o.Format = dataset.Pack },
		"merged":   func(o *pipeline.Options) { o.Merge = true },
		"held out": func(o *pipeline.Options) { o.Holdout = 0.3 },
		"shuffled": func(o *pipeline.Options) { o.Shuffle, o.Vectors.TokenRows = true, true },
	} {
		t.Run(name, func(t *testing.T) {
			o, want := numberedJob(t, 1, 600)
			change(&o)
			mustRun(t, o)
			checkDrops(t, o.Output, 600, want)
		})
	}
}

func TestDropsOutlastAStopAnAppendAndForce(t *testing.T) {
	o, want := numberedJob(t, 1, 600)
	stopped, reached := failingAt(t.Context(), 80, true)
	if _, err := pipeline.Run(stopped, o); err == nil || !reached() {
		t.Fatal("the job was not stopped")
	}
	if result := mustRun(t, o); len(result.Resumed) == 0 {
		t.Error("nothing was resumed")
	}
	more, wantMore := numberedJob(t, 601, 700)
	more.Output, more.Append = o.Output, true
	mustRun(t, more)
	checkDrops(t, o.Output, 700, append(want, wantMore...))

	o.Steps, o.Force = nil, true
	mustRun(t, o)
	if _, stays := contents(t, o.Output)["dropped-documents.jsonl"]; stays {
		t.Error("the list of the job that was replaced is still there")
	}
}

func TestVerifyMissesTheListOfDrops(t *testing.T) {
	o, _ := numberedJob(t, 1, 30)
	mustRun(t, o)
	d, err := dataset.Open(t.Context(), o.Output)
	if err = errors.Join(err, os.Truncate(filepath.Join(o.Output, "dropped-documents.jsonl"), 100)); err != nil {
		t.Fatal(err)
	}
	if faults := d.Verify(t.Context()); !strings.Contains(fmt.Sprint(faults), "it lacks some of the 14 lines") {
		t.Errorf("got %v", faults)
	}
}

// A namedStep does what behaviours has under its name.
type namedStep struct{ Does string }

func (namedStep) Name() string      { return "named" }
func (namedStep) NeedsTokens() bool { return false }

func (n namedStep) Prepare(context.Context) (transforms.Prepared, error) {
	return transforms.Prepared{Apply: behaviours[n.Does]}, nil
}

//nolint:unparam // each has the signature of a step
var behaviours = map[string]func(*document.Batch) (*document.Batch, error){
	"without a reason; use Batch.Drop": func(b *document.Batch) (*document.Batch, error) {
		return b.Filter(func(doc document.Doc) bool { return doc.ID() != "7" }), nil
	},
	"has not kept a batch's Position": func(*document.Batch) (*document.Batch, error) { return document.NewBatch(), nil },
	"panic: by mistake":               func(*document.Batch) (*document.Batch, error) { panic("by mistake") },
	"left no documents with any text: 300 read, 0 after named": func(b *document.Batch) (*document.Batch, error) {
		return b.Drop("named", func(document.Doc) string { return "any" }), nil
	},
	"the batch at {0 1 ": func(b *document.Batch) (*document.Batch, error) {
		return nil, fmt.Errorf("the batch at %v", b.Position)
	},
}

func TestAStepThatGoesWrongFailsTheJob(t *testing.T) {
	type unregistered struct{ namedStep }
	steps := map[string]transforms.Step{"call transforms.RegisterStep": unregistered{}}
	for want := range behaviours {
		steps[want] = namedStep{want}
	}
	for want, step := range steps {
		o, _ := numberedJob(t, 1, 300)
		o.Steps = []transforms.Step{step}
		if _, err := pipeline.Run(t.Context(), o); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %.300v, want %q", err, want)
		}
		checkUnfinished(t, o.Output)
	}
}

func TestStepsCannotHideEachOthersSettings(t *testing.T) {
	o, _ := numberedJob(t, 1, 30)
	o.Steps, o.MaxTokens = []transforms.Step{transforms.CutOptions{MaxTokens: 2}}, 3
	if _, err := pipeline.Run(t.Context(), o); !strings.Contains(fmt.Sprint(err), `different settings named "max-tokens"`) {
		t.Errorf("got %v", err)
	}
}

func TestAStepMayNotLoseLabelsOrTokens(t *testing.T) {
	behaviours["rebuilds"] = func(b *document.Batch) (*document.Batch, error) { //nolint:unparam // it has the signature of a step
		made := &document.Batch{Position: b.Position, Account: b.Account}
		for doc := range b.Docs() {
			made.Append(doc.Record())
		}
		return made, nil
	}
	defer delete(behaviours, "rebuilds")
	for want, o := range map[string]pipeline.Options{
		"has not kept a batch's labels": {Inputs: []string{"../testdata/labelled.jsonl"}, Input: input.Options{EntsKey: "spans"}},
		"has not kept the tokens":       {Inputs: []string{"../testdata/treebank.conllu"}},
		"<nil>":                         {Inputs: []string{"../testdata/corpus"}},
	} {
		o.Output, o.Steps = t.TempDir(), []transforms.Step{namedStep{"rebuilds"}}
		if _, err := pipeline.Run(t.Context(), o); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTokenRowsOfATableNeedItsTokens(t *testing.T) {
	o := pipeline.Options{Inputs: []string{"in"}, Output: "out", Format: "parquet"}
	if o.Vectors.TokenRows = true; !strings.Contains(fmt.Sprint(o.Validate()), "add --attrs ORTH") {
		t.Errorf("got %v", o.Validate())
	}
	if o.Attrs = "ORTH"; o.Validate() != nil {
		t.Error(o.Validate())
	}
}

func TestTokenizerOptionsAreRefusedIfNothingTokenizes(t *testing.T) {
	o := pipeline.Options{Inputs: []string{"in"}, Output: "out", Format: "jsonl", Tokenizer: "de"}
	if err := o.Validate(); !strings.Contains(fmt.Sprint(err), "would not be used") {
		t.Errorf("got %v", err)
	}
	if o.MaxTokens = 5; o.Validate() != nil {
		t.Error(o.Validate())
	}
}

func TestAStepRunsOnSeveralCores(t *testing.T) {
	// The first batch waits until a second one has been started beside it.
	var first sync.Once
	second := make(chan struct{}, 1000)
	behaviours["waits"] = func(b *document.Batch) (_ *document.Batch, err error) {
		isFirst := b.Position == document.Position{Sequence: 1}
		if !isFirst {
			second <- struct{}{}
			return b, nil
		}
		first.Do(func() {
			select {
			case <-second:
			case <-time.After(time.Minute):
				err = errors.New("no other batch was started")
			}
		})
		return b, err
	}
	defer delete(behaviours, "waits")
	o, _ := numberedJob(t, 1, 600)
	o.Steps, o.Workers = []transforms.Step{namedStep{"waits"}}, 4
	mustRun(t, o)
}

func TestOutlineFollowsTheOptions(t *testing.T) {
	o := pipeline.Options{Format: dataset.Pack, Holdout: 0.1, Shuffle: true, MaxTokens: 9, Input: input.Options{CatsKey: "label"}, Steps: []transforms.Step{dropMultiples{Of: 2}}}
	o.Vectors.TokenRows = true
	const want = "[labels codebook vocabulary shuffle] [read multiples-of-2 hold-out tokenize label cut attach-rows encode write]"
	if got := fmt.Sprint(pipeline.Outline(o)); got != want {
		t.Errorf("got %s", got)
	}
}
