package pipeline_test

import (
	"bytes"
	"flag"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/corpuspack/corpuspack/pipeline"
)

var measuredCorpus = flag.String("corpus", "", "a `folder` of JSON Lines to measure on")

// BenchmarkRunnerShare reports the part of a job's CPU time that is on the runner's one goroutine, which more cores cannot shorten.
func BenchmarkRunnerShare(b *testing.B) {
	if *measuredCorpus == "" {
		b.Skip("give -corpus")
	}
	var recorded bytes.Buffer
	if err := pprof.StartCPUProfile(&recorded); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := pipeline.Run(b.Context(), pipeline.Options{Inputs: []string{*measuredCorpus}, Output: b.TempDir()}); err != nil {
			b.Error(err)
		}
	}
	pprof.StopCPUProfile()
	parsed, err := profile.Parse(&recorded)
	if err != nil {
		b.Fatal(err)
	}
	var onRunner, all int64
	for _, sample := range parsed.Sample {
		if all += sample.Value[0]; slices.ContainsFunc(sample.Location, isOnRunner) {
			onRunner += sample.Value[0]
		}
	}
	b.ReportMetric(100*float64(onRunner)/float64(all), "%runner")
}

// isOnRunner looks for Beam too, since a deep stack loses its root.
func isOnRunner(l *profile.Location) bool {
	return slices.ContainsFunc(l.Line, func(line profile.Line) bool {
		return strings.HasSuffix(line.Function.Name, "/pipeline.Run") || strings.Contains(line.Function.Name, "/beam/core/runtime/exec.")
	})
}
