//go:build cluster

package transforms_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/transforms/periodic"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/internal/testing/servers"
	"github.com/corpuspack/corpuspack/transforms"
)

func init() {
	beam.RegisterFunction(message)
	beam.RegisterFunction(printWindow)
}

func message(at beam.EventTime, _ []byte) string {
	return fmt.Sprintf("It's %s.", at.ToTime().UTC().Format(time.TimeOnly))
}

func printWindow(w beam.Window, file []byte) error {
	var b binder.Binder
	err := b.UnmarshalBinary(file)
	fmt.Printf("%s: a DocBin of %d\n", w.MaxTimestamp().ToTime().UTC().Format("15:04"), b.Len())
	return err
}

// An unbounded source, such as Kafka or this clock, gives a DocBin for each minute. The direct runner has no such sources.
func ExampleMergeBytes_onPrism() {
	if err := servers.CheckIsolation(); err != nil {
		log.Fatal(err)
	}
	start := time.Date(2024, 5, 1, 9, 0, 20, 0, time.UTC)

	p, s := beam.NewPipelineWithRoot()
	messages := beam.ParDo(s, message, periodic.Impulse(s, start, start.Add(2*time.Minute), 10*time.Second, false))
	batches := transforms.FromRecords(s, beam.WindowInto(s, window.NewFixedWindows(time.Minute), messages))
	files := transforms.MergeBytes(s, transforms.Bind(s, transforms.Tokenize(s, "en", batches)))
	beam.ParDo0(s, printWindow, files)
	if _, err := beam.Run(context.Background(), "prism", p); err != nil {
		log.Fatal(err)
	}
	// Unordered output:
	// 09:00: a DocBin of 4
	// 09:01: a DocBin of 6
	// 09:02: a DocBin of 2
}
