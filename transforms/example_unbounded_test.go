//go:build cluster

package transforms_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/transforms/periodic"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/testing/servers"
	"github.com/corpuspack/corpuspack/transforms"
)

func init() {
	beam.RegisterFunction(message)
	beam.RegisterFunction(printWindow)
	beam.RegisterFunction(printFolder)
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

func printFolder(ctx context.Context, folder string) error {
	m, err := dataset.ReadManifest(ctx, folder)
	if err == nil {
		fmt.Printf("%s: %d documents\n", filepath.Base(folder), m.Documents)
	}
	return err
}

// The same source gives an output folder for each minute.
func ExampleWriteWindows_onPrism() {
	folder, err := os.MkdirTemp("", "out")
	if err = errors.Join(err, servers.CheckIsolation()); err != nil {
		log.Fatal(err)
	}
	start := time.Date(2024, 5, 1, 9, 0, 20, 0, time.UTC)

	p, s := beam.NewPipelineWithRoot()
	messages := beam.ParDo(s, message, periodic.Impulse(s, start, start.Add(2*time.Minute), 10*time.Second, false))
	batches, plan := transforms.Arrange(s, 4, beam.WindowInto(s, window.NewFixedWindows(time.Minute), messages))
	pieces := transforms.Bind(s, transforms.Tokenize(s, "en", batches))
	beam.ParDo0(s, printFolder, transforms.WriteWindows(s, folder, dataset.DefaultShardSize, plan, dataset.Settings{}, pieces))
	if _, err := beam.Run(context.Background(), "prism", p); err != nil {
		log.Fatal(err)
	}
	_ = os.RemoveAll(folder)
	// Unordered output:
	// 2024-05-01T09-00-00Z: 4 documents
	// 2024-05-01T09-01-00Z: 6 documents
	// 2024-05-01T09-02-00Z: 2 documents
}
