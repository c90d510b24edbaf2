package transforms_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/transforms"
)

func init() {
	beam.RegisterFunction(isLong)
	beam.RegisterFunction(printLengths)
}

func isLong(doc document.Doc) bool { return doc.Len() >= 30 }

// The main job, with a filter in it. A program imports a runner and calls beam.Init() first.
func Example() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "out")
	if err != nil {
		log.Fatal(err)
	}
	plan, err := input.NewPlan(ctx, []string{"../testdata/corpus"}, input.Options{})
	if err != nil {
		log.Fatal(err)
	}

	p, s := beam.NewPipelineWithRoot()
	batches := transforms.Read(s, plan)
	batches = transforms.Tokenize(s, "en", batches)
	batches = transforms.Filter(s, isLong, batches)
	pieces := transforms.Bind(s, batches)
	records := transforms.Write(s, folder, 32_000_000, pieces)
	transforms.CollectShards(s, folder, plan, dataset.Settings{}, records)
	if _, err := beam.Run(ctx, "direct", p); err != nil {
		log.Fatal(err)
	}

	manifest, err := dataset.ReadManifest(ctx, folder)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(manifest.Documents, "documents in", manifest.Shards[0].Name)
	_ = os.RemoveAll(folder)
	// Output: 4 documents in part-00000000-00000.spacy
}

func printLengths(batch *document.Batch) {
	for doc := range batch.Docs() {
		fmt.Println(doc.ID(), doc.Len())
	}
}

// Tokenized batches can go to a step of your own. A job bounds the workers, and reports progress and errors.
func ExampleNewJob() {
	ctx := context.Background()
	plan, err := input.NewPlan(ctx, []string{"../testdata/corpus/notes/tides.txt"}, input.Options{DocPer: input.PerParagraph})
	if err != nil {
		log.Fatal(err)
	}
	job := transforms.NewJob(2)
	defer job.Close()

	p, s := beam.NewPipelineWithRoot()
	batches := transforms.Read(s, plan, transforms.InJob(job))
	beam.ParDo0(s, printLengths, transforms.Tokenize(s, "en", batches, transforms.InJob(job)))
	if _, err := beam.Run(ctx, "direct", p); err != nil {
		fmt.Println("failed:", job.Err())
	}
	fmt.Println(job.Progress().Documents, "documents")
	// Output:
	// tides.txt:1 7
	// tides.txt:3 41
	// tides.txt:7 27
	// 3 documents
}
