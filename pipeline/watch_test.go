package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/corpuspack/corpuspack/input"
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

func TestWatchGoesOnWithATableThatHasLabels(t *testing.T) {
	forEachTable(t, func(t *testing.T, format string) {
		in := t.TempDir()
		o := pipeline.Options{Inputs: []string{in}, Output: t.TempDir(), Format: format, Input: input.Options{EntsKey: "ents"}}
		for _, name := range []string{"first.jsonl", "second.jsonl"} {
			writeFile(t, in, name, `{"text": "Paris is big", "ents": [[0, 5, "LOC"]]}`)
			ctx, stop := context.WithCancel(t.Context())
			err := pipeline.Watch(ctx, pipeline.WatchOptions{Options: o, Settle: time.Millisecond, OnAppend: func(*pipeline.Result) { stop() }})
			if stop(); !errors.Is(err, context.Canceled) {
				t.Fatal(err)
			}
		}
		if got := printLabelled(t, o.Output); strings.Count(got, "LOC") < 2 || len(readAll(t, o.Output)) != 2 {
			t.Errorf("got %s", got)
		}
	})
}
