package pipeline_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/pipeline"
	"github.com/corpuspack/corpuspack/transforms"
)

// MinTokens drops the documents that have too few tokens.
type MinTokens struct{ Min int }

func init() { transforms.RegisterStep(MinTokens{}) }

func (MinTokens) Name() string      { return "min-tokens" }
func (MinTokens) NeedsTokens() bool { return true }

func (m MinTokens) Prepare(context.Context) (transforms.Prepared, error) {
	reason := func(doc document.Doc) string {
		if doc.Len() < m.Min {
			return "too_short"
		}
		return ""
	}
	return transforms.Prepared{Apply: func(batch *document.Batch) (*document.Batch, error) {
		return batch.Drop(m.Name(), reason), nil
	}}, nil
}

// A step of your own runs on every core, is counted and listed, and is part of what a folder remembers of its job.
func Example_addingAStep() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "out")
	if err != nil {
		log.Fatal(err)
	}
	options := pipeline.Options{Inputs: []string{"../testdata/corpus"}, Output: folder, Steps: []transforms.Step{MinTokens{10}}}
	result, err := pipeline.Run(ctx, options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Manifest.Documents, "kept;", result.Manifest.Drops)

	stored, err := dataset.Open(ctx, folder)
	if err != nil {
		log.Fatal(err)
	}
	for drop, err := range stored.Drops(ctx) {
		fmt.Println(drop.ID, drop.Step, drop.Reason, err)
	}

	options.Steps = []transforms.Step{MinTokens{20}}
	_, err = pipeline.Run(ctx, options)
	fmt.Println(err.Error()[len(folder):])
	_ = os.RemoveAll(folder)
	// Output:
	// 13 kept; map[min-tokens:map[too_short:1]]
	// empty min-tokens too_short <nil>
	// : the folder holds another job: the option steps was ["min-tokens {\"Min\":10}"], and is now ["min-tokens {\"Min\":20}"]; pass --force to replace it, or choose another --output
}
