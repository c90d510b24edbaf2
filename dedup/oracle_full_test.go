//go:build oracle && full

package dedup_test

import (
	"os"
	"testing"

	"github.com/corpuspack/corpuspack/internal/testing/oracle"
)

func TestOracleWholeCorpus(t *testing.T) { compareCorpus(t, oracle.Data(t, "bench"), 1) }

// CORPUSPACK_NOISY names the folder that bench/noisy.py makes.
func TestOracleNoisyCorpus(t *testing.T) { compareCorpus(t, os.Getenv("CORPUSPACK_NOISY"), 1) }
