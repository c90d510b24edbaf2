package transforms

import (
	"context"
	"fmt"
	"path"
	"reflect"
	"regexp"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/util/reflectx"

	"github.com/corpuspack/corpuspack/document"
)

func init() { RegisterStep(filterStep{}) }

// closureName matches the names that Go gives to function literals and method values.
var closureName = regexp.MustCompile(`\.func\d+(\.\d+)*$|-fm$`)

// Filter keeps the documents of a PCollection<*document.Batch> that keep accepts,
// before or after [Tokenize]. A batch that loses them all is still emitted. The others
// are counted and listed as dropped by the step "filter", with the function's name as the reason.
//
// keep must be a top-level function, registered with beam.RegisterFunction. Filter panics on a closure, whose variables
// would not reach the workers. Within a bundle, keep is given one document at a time, in order. To use every core, write a [Step].
func Filter(s beam.Scope, keep func(document.Doc) bool, batches beam.PCollection, options ...Option) beam.PCollection {
	name := reflectx.FunctionName(keep)
	if closureName.MatchString(name) {
		panic(fmt.Sprintf("transforms.Filter: %s is a closure; pass a top-level function", name))
	}
	return applyStep(s, filterStep{name}, batches, append(slices.Clip(options), failingAtOnce, oneAtATime))
}

// A filterStep is [Filter] as a [Step]. Keep is the full name of its function.
type filterStep struct{ Keep string }

func (filterStep) Name() string { return "filter" }

func (filterStep) NeedsTokens() bool { return false }

func (f filterStep) Prepare(context.Context) (Prepared, error) {
	resolved, err := runtime.ResolveFunction(f.Keep, reflect.TypeFor[func(document.Doc) bool]())
	if err != nil {
		return Prepared{}, fmt.Errorf("the filter %s is unknown; pass it to beam.RegisterFunction in an init function: %w", f.Keep, err)
	}
	keep := resolved.(func(document.Doc) bool)
	reason := func(doc document.Doc) string {
		if keep(doc) {
			return ""
		}
		return path.Base(f.Keep)
	}
	return Prepared{Apply: func(batch *document.Batch) (*document.Batch, error) { return batch.Drop(f.Name(), reason), nil }}, nil
}
