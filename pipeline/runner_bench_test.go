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

// BenchmarkSerialShares reports the parts of a job's CPU time that the worker pool cannot spread over every core:
// the runner's one goroutine, the reading of each split, and the writing of each shard.
func BenchmarkSerialShares(b *testing.B) {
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
	shares, all := map[string]int64{}, int64(0)
	for _, sample := range parsed.Sample {
		all += sample.Value[0]
		shares[goroutineOf(sample)] += sample.Value[0]
	}
	for _, name := range []string{"runner", "readers", "writers"} {
		if shares[name] == 0 {
			b.Errorf("no sample is of the %s; give a larger corpus, or mend goroutineOf", name)
		}
		b.ReportMetric(100*float64(shares[name])/float64(all), "%"+name)
	}
}

// goroutineOf names the kind of goroutine that a sample was taken on, by the functions on its stack.
func goroutineOf(sample *profile.Sample) string {
	calls := func(name string) bool {
		return slices.ContainsFunc(sample.Location, func(l *profile.Location) bool {
			return slices.ContainsFunc(l.Line, func(line profile.Line) bool { return strings.Contains(line.Function.Name, name) })
		})
	}
	switch {
	case calls("/pipeline.Run") || calls("/beam/core/runtime/exec."): // a deep stack loses its root
		return "runner"
	case calls("transforms.(*shardWriter).add"):
		return "writers"
	case calls("transforms.openSplit") && !calls("transforms.(*task["):
		return "readers"
	}
	return "workers"
}
