package transforms

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/document"
)

// CounterNamespace is the namespace of the transforms' counters in Beam's metrics.
const CounterNamespace = "corpuspack"

var (
	inputBytes       = beam.NewCounter(CounterNamespace, "input_bytes")
	documentsRead    = beam.NewCounter(CounterNamespace, "documents_read")
	textBytes        = beam.NewCounter(CounterNamespace, "text_bytes")
	tokensMade       = beam.NewCounter(CounterNamespace, "tokens")
	documentsDropped = beam.NewCounter(CounterNamespace, "documents_dropped")
	documentsWritten = beam.NewCounter(CounterNamespace, "documents_written")
	shardsWritten    = beam.NewCounter(CounterNamespace, "shards")
	bytesWritten     = beam.NewCounter(CounterNamespace, "bytes_written")
)

func countRead(ctx context.Context, batch *document.Batch) {
	documentsRead.Inc(ctx, int64(batch.Len()))
	textBytes.Inc(ctx, int64(batch.TextBytes()))
}
