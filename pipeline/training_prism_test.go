//go:build cluster

package pipeline_test

import (
	"testing"

	"github.com/corpuspack/corpuspack/internal/testing/servers"
	"github.com/corpuspack/corpuspack/pipeline"
)

func TestPrismWritesTheSameTrainingSets(t *testing.T) {
	servers.RequireIsolation(t)
	checkSameTrainingBytes(t, pipeline.Prism)
}

func TestPrismReportsTheEarliestMisalignment(t *testing.T) {
	servers.RequireIsolation(t)
	checkEarliestMisalignment(t, pipeline.Prism)
}
