//go:build cluster

package transforms_test

import (
	"testing"

	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"

	"github.com/corpuspack/corpuspack/internal/testing/servers"
)

func TestPrism(t *testing.T) {
	servers.RequireIsolation(t)
	runGraphTests(t, "prism")
}
