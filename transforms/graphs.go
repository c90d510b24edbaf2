package transforms

import (
	"crypto/rand"
	"reflect"
	"runtime"
	"sync"
	"weak"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph"

	"github.com/corpuspack/corpuspack/input"
)

// A graphState is what the transforms of one pipeline share while it is built. Like the pipeline, it serves one goroutine at a time.
type graphState struct {
	id       string
	failures beam.PCollection             // of every Read and step so far
	waiting  []*bool                      // the FailsLater of each DoFn whose failures nothing takes yet
	plans    map[*input.Plan]*planSetting // those that may travel as files
}

// graphs holds a *graphState for each weak.Pointer[graph.Graph], until that graph is collected.
var graphs sync.Map

// graphOf returns the state of the pipeline that a scope is in. Beam has no method that tells which pipeline
// that is, and a job may serve several, so this reads the scope's own pointer to it.
func graphOf(s beam.Scope) *graphState {
	pipeline := (*graph.Graph)(reflect.ValueOf(s).FieldByName("real").UnsafePointer())
	key := weak.Make(pipeline)
	state, known := graphs.LoadOrStore(key, &graphState{id: rand.Text(), plans: map[*input.Plan]*planSetting{}})
	if !known {
		runtime.AddCleanup(pipeline, graphs.Delete, any(key))
	}
	return state.(*graphState)
}
