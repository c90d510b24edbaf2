package transforms

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/corpuspack/corpuspack/internal/fence"
	"github.com/corpuspack/corpuspack/internal/status"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// Progress is how far a job has read.
type Progress struct {
	InputBytes int64 // of the files as they are stored
	Documents  int64
}

// Progress may be called while the pipeline runs. It counts the work of this process.
func (j *Job) Progress() Progress { return Progress{j.inputBytes.Load(), j.documents.Load()} }

// ReportedProgress returns how far the workers in other processes have read, in steps that were given [ReportingProgress].
// A bundle that was retried counts twice.
func (j *Job) ReportedProgress(ctx context.Context) (sum Progress, _ error) {
	reports, err := status.Read[Progress](ctx, j.currentRun().Folder, status.Progress)
	for _, report := range reports {
		sum.InputBytes += report.InputBytes
		sum.Documents += report.Documents
	}
	return sum, err
}

// A progressMeter counts what one DoFn has read. In another process than the job's, it may also keep a status file up to date.
type progressMeter struct {
	// Run has no id unless progress is to be reported.
	Run runSetting

	name    string
	started time.Time
	due     time.Time
	total   Progress

	writing sync.Mutex
	fenced  error // set by a write
}

func newProgressMeter(options []Option) *progressMeter {
	if settingsOf(options).reportsProgress {
		return &progressMeter{Run: runOf(options)}
	}
	return &progressMeter{}
}

// add counts more progress, and writes the status file if that is due. It fails once the run has been cancelled.
// Otherwise a pass that commits only at its end would read all its input first.
func (m *progressMeter) add(ctx context.Context, job *Job, more Progress) error {
	job.inputBytes.Add(more.InputBytes)
	job.documents.Add(more.Documents)
	if m.Run.ID == "" || !job.isElsewhere() {
		return nil
	}
	if m.name == "" {
		m.name, m.started = status.NewName(status.Progress), time.Now()
	}
	m.total.InputBytes += more.InputBytes
	m.total.Documents += more.Documents
	if time.Now().Before(m.due) || !m.writing.TryLock() {
		return nil
	}
	m.due = time.Now().Add(m.interval())
	fenced := m.fenced
	go m.writeAndUnlock(ctx, m.total) // reading does not wait for a store
	return fenced
}

// interval returns the time until the next write. In an object store it grows as the job runs, since each write is
// billed.
func (m *progressMeter) interval() time.Duration {
	if !storage.IsRemote(string(m.Run.Folder)) {
		return time.Second
	}
	return min(time.Second+time.Since(m.started)/20, time.Minute)
}

// flush writes the status file at the end of a bundle. It waits for any earlier write, so that none can come after the
// manifest.
func (m *progressMeter) flush(ctx context.Context) {
	if m.name != "" {
		m.writing.Lock()
		m.writeAndUnlock(ctx, m.total)
	}
}

// timeToReport limits the wait for a store that is failing. The job's result does not depend on its progress files.
const timeToReport = 5 * time.Second

func (m *progressMeter) writeAndUnlock(ctx context.Context, total Progress) {
	defer m.writing.Unlock()
	ctx, cancel := context.WithTimeout(m.Run.fence(ctx), timeToReport)
	defer cancel()
	if err := status.Write(ctx, string(m.Run.Folder), m.name, total); errors.Is(err, fence.ErrFenced) {
		m.fenced = err
	}
}
