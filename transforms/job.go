package transforms

import (
	"context"
	"crypto/rand"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/transforms/internal/tokencache"
)

// A Job is what the steps of one pipeline share in the process that built it:
// a number of workers, live progress, and the error that stopped them, which
// Beam itself reports only as text inside a plan.
//
// Steps that are given no Job share one worker for each core, and load their files anew for each pipeline.
type Job struct {
	id string
	// Writers have their own pool, since they mostly wait for the disk.
	workers, writers workerPool
	closed           chan struct{}

	inputBytes, documents atomic.Int64
	files                 fileCache
	tokens                tokencache.Cache

	// isPrivate is false for the job that all steps without one share, and for that of a worker. Those keep no failure.
	isPrivate bool

	mu            sync.Mutex
	run           dataset.Run
	unstoredPlans []*planSetting
	failure       error
	failedAt      document.Position
}

// jobs holds this process's open jobs by id. A worker elsewhere finds none there.
var jobs sync.Map

var (
	sharedJob = sync.OnceValue(func() *Job { return newJob(0, false) })
	inlineJob = &Job{}
)

// NewJob returns a job with this many workers, or one for each core if workers
// is 0. Close it when its pipeline has returned.
func NewJob(workers int) *Job { return newJob(workers, true) }

func newJob(workers int, isPrivate bool) *Job {
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	j := &Job{id: rand.Text(), closed: make(chan struct{}), isPrivate: isPrivate}
	j.workers = workerPool{make(chan struct{}, workers), j.closed}
	j.writers = workerPool{make(chan struct{}, j.maxWriters()), j.closed}
	jobs.Store(j.id, j)
	return j
}

func findJob(id string) *Job {
	if j, found := jobs.Load(id); found {
		return j.(*Job)
	}
	return inlineJob
}

// isElsewhere reports whether this process is a worker, and another has built the graph.
func (j *Job) isElsewhere() bool { return j == inlineJob }

// SetRun fences the steps that are added to the job from now on: in whatever process they run,
// they commit a file only while the folder holds the id of the run, which [dataset.Begin] has given.
func (j *Job) SetRun(run dataset.Run) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.run = run
}

func (j *Job) currentRun() dataset.Run {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.run
}

// KeepTokens says whether the tokens that the job makes in this process from now on are kept, in a temporary file
// of up to 400 MB. A later pipeline of the job that meets the same batches of texts then need not tokenize them.
func (j *Job) KeepTokens(keep bool) { j.tokens.Keep(keep) }

// Close waits for the work that has begun, and lets no more begin. A runner that fails or is cancelled can leave work
// both running and waiting.
func (j *Job) Close() {
	if _, open := jobs.LoadAndDelete(j.id); open {
		close(j.closed)
		j.workers.drain()
		j.writers.drain()
		j.files.close()
		j.tokens.Close()
	}
}

// maxOpenSplits is how many splits are read at once. One decompressor of gzip
// keeps about four workers busy, and each open split holds a shard in memory.
func (j *Job) maxOpenSplits() int { return 1 + (j.workers.size()+2)/4 }

// maxWriters is how many shards are written at once. The open splits are read in turn, so their shards
// are often complete at the same moment, and the workers would idle while one of them waited for a writer.
func (j *Job) maxWriters() int { return min(j.maxOpenSplits(), (j.workers.size()+1)/2) }

// Err returns the error that is earliest in the input, among those of the job's steps in this process and those that
// [Job.CollectFaults] has read.
func (j *Job) Err() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.failure
}

// fail records err, if it is not nil, and returns it for a step to return.
func (j *Job) fail(at document.Position, err error) error {
	if err != nil && j.isElsewhere() && !errors.As(err, &workerError{}) {
		return workerError{err}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if isEarliest := j.failure == nil || precedes(at, j.failedAt); err != nil && j.isPrivate && isEarliest {
		j.failure, j.failedAt = err, at
	}
	return err
}

// A runSetting is a [dataset.Run] as a DoFn carries it.
type runSetting struct {
	Folder []byte // as a string it would have to be UTF-8
	ID     string
}

func (r runSetting) fence(ctx context.Context) context.Context {
	return dataset.Run{Folder: string(r.Folder), ID: r.ID}.Fence(ctx)
}
