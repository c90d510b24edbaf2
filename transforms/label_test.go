package transforms_test

import (
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/testing/passert"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/transforms"
)

func init() { beam.RegisterFunction(largeBatch) }

func largeBatch([]byte) *document.Batch {
	record := document.Record{ID: strings.Repeat("x", document.MaxBatchData/2), Text: "a"}
	batch := document.NewBatch(record, record, record).WithLabels(make([]document.Labels, 3))
	batch.Position = document.Position{Sequence: 1, Last: true}
	return batch
}

// Each part is compressed by itself, so the bytes of a shard depend on this.
func TestLabelDividesALargeBatchWithoutCategories(t *testing.T) {
	p, s := beam.NewPipelineWithRoot()
	batches := transforms.Tokenize(s, "en", beam.ParDo(s, largeBatch, beam.Impulse(s)))
	batches = transforms.Label(s, transforms.LabelOptions{Entities: true}, batches)
	passert.Equals(s, beam.ParDo(s, batchLength, batches), 1, 1, 1)
	if _, err := beam.Run(t.Context(), "direct", p); err != nil {
		t.Errorf("%.2000v", err)
	}
}
