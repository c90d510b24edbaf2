package pipeline_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/pipeline"
)

func Example() {
	// A program calls beam.Init() first.
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "out")
	if err != nil {
		log.Fatal(err)
	}
	if _, err := pipeline.Run(ctx, pipeline.Options{Inputs: []string{"../testdata/corpus/reviews.jsonl.gz"}, Output: folder}); err != nil {
		log.Fatal(err)
	}

	corpus, err := dataset.Open(ctx, folder)
	if err != nil {
		log.Fatal(err)
	}
	for doc, err := range corpus.Docs(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(doc.ID(), doc.Len(), doc.Meta())
	}
	_ = os.RemoveAll(folder)
	// Output:
	// kettle 12 {"stars":5}
	// umbrella 14 {"stars":1}
	// atlas 17 {"stars":3}
}
