//go:build cluster

package pipeline_test

import (
	"testing"

	"github.com/corpuspack/corpuspack/internal/testing/servers"
	"github.com/corpuspack/corpuspack/pipeline"
)

func TestPrismWritesTheSameBytes(t *testing.T) {
	servers.RequireIsolation(t)
	o, _ := mixedJob(t)
	checkSameBytes(t, pipeline.Prism, o)
}

func TestPrismReportsTheEarliestError(t *testing.T) {
	servers.RequireIsolation(t)
	checkEarliestError(t, pipeline.Prism)
}

func TestPrismReadsAndWritesNamesThatAreNotUTF8(t *testing.T) {
	servers.RequireIsolation(t)
	o := pipeline.Options{Inputs: []string{writeFile(t, t.TempDir(), "caf\xe9.txt", "text")}, Output: t.TempDir() + "/\xff", Runner: pipeline.Prism}
	mustRun(t, o)
	if id := readAll(t, o.Output)[0].ID(); id != `caf\xe9.txt` {
		t.Errorf("the id is %q", id)
	}
}

func TestPrismWritesTheSamePacks(t *testing.T) {
	servers.RequireIsolation(t)
	o, _ := mixedJob(t)
	o.Format = "pack"
	checkSameBytes(t, pipeline.Prism, o)
}

func TestPrismWritesTheSameVectors(t *testing.T) {
	servers.RequireIsolation(t)
	o, _ := mixedJob(t)
	o.Vectors, o.ShardSize = withTokenRows, 200_000
	checkSameBytes(t, pipeline.Prism, o)
}

func TestPrismMergesToTheSameBytes(t *testing.T) {
	servers.RequireIsolation(t)
	o, _ := mixedJob(t)
	o.Inputs, o.Merge, o.Vectors = append(o.Inputs, sampleTreebank, spaCysFile), true, withTokenRows
	checkSameBytes(t, pipeline.Prism, o)
}
