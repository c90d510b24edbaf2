package transforms

import (
	"context"
	"fmt"
	"reflect"
	"regexp"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/util/reflectx"

	"github.com/corpuspack/corpuspack/document"
)

func init() { registerDoFn[filterFn]() }

// closureName matches the names that Go gives to function literals and method values.
var closureName = regexp.MustCompile(`\.func\d+(\.\d+)*$|-fm$`)

// Filter keeps the documents of a PCollection<*document.Batch> that keep accepts,
// before or after [Tokenize]. A batch that loses them all is still emitted.
//
// keep must be a top-level function, registered with beam.RegisterFunction.
// Filter panics on a closure, whose variables would not reach the workers.
func Filter(s beam.Scope, keep func(document.Doc) bool, batches beam.PCollection, _ ...Option) beam.PCollection {
	name := reflectx.FunctionName(keep)
	if closureName.MatchString(name) {
		panic(fmt.Sprintf("transforms.Filter: %s is a closure; pass a top-level function", name))
	}
	return beam.ParDo(s.Scope("corpuspack.Filter"), &filterFn{Keep: name}, batches)
}

type filterFn struct {
	Keep string
	keep func(document.Doc) bool
}

func (fn *filterFn) Setup() error {
	keep, err := runtime.ResolveFunction(fn.Keep, reflect.TypeOf(fn.keep))
	if err != nil {
		return fmt.Errorf("the filter %s is unknown; pass it to beam.RegisterFunction in an init function: %w", fn.Keep, err)
	}
	fn.keep = keep.(func(document.Doc) bool)
	return nil
}

func (fn *filterFn) ProcessElement(ctx context.Context, batch *document.Batch) *document.Batch {
	kept := batch.Filter(fn.keep)
	documentsDropped.Inc(ctx, int64(batch.Len()-kept.Len()))
	return kept
}
