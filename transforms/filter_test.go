package transforms_test

import (
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/transforms"
)

func init() { beam.RegisterFunction(keepIfAlone) }

var runningFilters atomic.Int32

// keepIfAlone waits at the start of each batch, so that another call has time to begin.
func keepIfAlone(doc document.Doc) bool {
	defer runningFilters.Add(-1)
	isAlone := runningFilters.Add(1) == 1
	if _, index := doc.Batch(); index == 0 {
		time.Sleep(time.Millisecond)
	}
	return isAlone
}

// runFilter returns the output folder, and the job's error.
func runFilter(t *testing.T, keep func(document.Doc) bool) (string, error) {
	t.Helper()
	folder, plan, job := t.TempDir(), newHarness(t, "direct").plan, transforms.NewJob(4)
	defer job.Close()
	p, s := beam.NewPipelineWithRoot()
	in := transforms.InJob(job)
	batches := transforms.Tokenize(s, "en", transforms.Filter(s, keep, transforms.Read(s, plan, in), in), in)
	transforms.CollectShards(s, folder, plan, dataset.Settings{}, transforms.Write(s, folder, shardSize, transforms.Bind(s, batches, in), in), in)
	_, err := beam.Run(t.Context(), "direct", p)
	return folder, job.Cause(err)
}

func TestFilterTakesOneDocumentAtATime(t *testing.T) {
	folder, err := runFilter(t, keepIfAlone)
	if err != nil {
		t.Fatal(err)
	}
	if got := len(storedTexts(t, folder)); got != lines {
		t.Errorf("%d calls began while another was running", lines-got)
	}
}

func TestFilteringOutEverythingIsErrNoDocuments(t *testing.T) {
	if _, err := runFilter(t, keepNone); !errors.Is(err, input.ErrNoDocuments) {
		t.Errorf("got %v", err)
	}
}
