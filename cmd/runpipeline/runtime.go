package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// tuneRuntime readies Go's runtime for a command that works through a whole corpus. With 0 workers, it uses every core.
func tuneRuntime(workers int) {
	if 0 < workers && workers < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(workers) // decompression and garbage collection count too
	}
	setGCPercent(50) // the heap is columns without pointers, so collecting often is cheap
}

// setGCPercent does nothing if the user has set GOGC.
func setGCPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
