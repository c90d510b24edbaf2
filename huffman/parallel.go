package huffman

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// workerCount is limited, since each worker has tables of several megabytes. It can change between calls, with a container's share of the cores.
func workerCount() int { return min(runtime.GOMAXPROCS(0), 16) }

// inParallel does so many tasks, on up to so many workers, each of which takes the next that is due.
func inParallel(workers, tasks int, do func(worker, task int)) {
	var taken atomic.Int64
	var group sync.WaitGroup
	for worker := range min(workers, tasks) {
		group.Go(func() {
			for task := int(taken.Add(1)) - 1; task < tasks; task = int(taken.Add(1)) - 1 {
				do(worker, task)
			}
		})
	}
	group.Wait()
}
