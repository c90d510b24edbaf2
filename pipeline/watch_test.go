package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/corpuspack/corpuspack/pipeline"
)

func TestWatchKeepsNothingOfARound(t *testing.T) {
	const rounds = 120
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	in, text := t.TempDir(), randomLines(1, 3000, "%s")
	var heaps []int64
	var goroutines []int
	arrive := func() {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // pools keep their contents for one collection
		runtime.ReadMemStats(&stats)
		if heaps, goroutines = append(heaps, int64(stats.HeapAlloc)), append(goroutines, runtime.NumGoroutine()); len(heaps) > rounds {
			stop()
		}
		writeFile(t, in, fmt.Sprint(len(heaps), ".txt"), text)
	}
	err := pipeline.Watch(ctx, pipeline.WatchOptions{
		Options: pipeline.Options{Inputs: []string{in}, Output: t.TempDir(), Vectors: withTokenRows, Workers: 1},
		Settle:  time.Millisecond, OnWatching: arrive, OnAppend: func(*pipeline.Result) { arrive() },
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	// The manifest has an entry for each file and shard.
	if each := (heaps[rounds] - heaps[20]) / (rounds - 20); each > 2000 || goroutines[rounds] > goroutines[20]+5 {
		t.Errorf("each file of %d bytes has left %d, and %d goroutines have become %d", len(text), each, goroutines[20], goroutines[rounds])
	}
}
