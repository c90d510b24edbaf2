// A program in another module, with a pipeline of its own: it keeps the long documents of INPUT in OUTPUT.
package main

import (
	"context"
	"log"
	"os"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/direct"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/transforms"
)

func init() { beam.RegisterFunction(isLong) }

func isLong(doc document.Doc) bool { return doc.Len() >= 30 }

func main() {
	beam.Init()
	ctx, in, out := context.Background(), os.Args[1], os.Args[2]
	plan, err := input.NewPlan(ctx, []string{in}, input.Options{})
	if err != nil {
		log.Fatal(err)
	}
	p, s := beam.NewPipelineWithRoot()
	batches := transforms.Filter(s, isLong, transforms.Tokenize(s, "en", transforms.Read(s, plan)))
	records := transforms.Write(s, out, 32_000_000, transforms.Bind(s, batches))
	transforms.CollectShards(s, out, plan, dataset.Settings{}, records)
	if _, err := beam.Run(ctx, "direct", p); err != nil {
		log.Fatal(err)
	}
}
