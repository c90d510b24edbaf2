//go:build prism

package transforms_test

import (
	"testing"

	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"

	"github.com/corpuspack/corpuspack/internal/isolation"
)

func TestPrism(t *testing.T) {
	isolation.Require(t)
	runGraphTests(t, "prism")
}
