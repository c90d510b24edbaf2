package transforms

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/fence"
	"github.com/corpuspack/corpuspack/internal/status"
	"github.com/corpuspack/corpuspack/internal/storage"
)

func init() { registerDoFn[reportFaultFn]() }

// A runSetting is a [dataset.Run] as a DoFn carries it.
type runSetting struct {
	Folder []byte // as a string it would have to be UTF-8
	ID     string
}

func (r runSetting) fence(ctx context.Context) context.Context {
	return dataset.Run{Folder: string(r.Folder), ID: r.ID}.Fence(ctx)
}

// maxFaultLength keeps a fault's file small.
const maxFaultLength = 8 << 10

// reportFaultFn makes a fault known as soon as a worker in another process has found it.
type reportFaultFn struct {
	JobID string
	Run   runSetting
}

// ProcessElement ignores a failure to write, since the fault also reaches the end of the pipeline.
func (fn *reportFaultFn) ProcessElement(ctx context.Context, found failure, emit func(failure)) {
	if findJob(fn.JobID).isElsewhere() {
		short := failure{found.At, found.Message[:min(len(found.Message), maxFaultLength)]}
		_ = status.Write(fn.Run.fence(ctx), string(fn.Run.Folder), status.NewName(status.Fault), short)
	}
	emit(found)
}

// CollectFaults reads the faults that workers in other processes have found so far, so that [Job.Err] knows of them.
// It may be called while a pipeline runs, if the job has a run.
func (j *Job) CollectFaults(ctx context.Context) error {
	faults, err := status.Read[failure](ctx, j.currentRun().Folder, status.Fault)
	for _, fault := range faults {
		_ = j.fail(fault.At, errors.New(fault.Message))
	}
	return err
}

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

// add fails once the run has been cancelled, so that a pass which commits only at its end does not read on until then.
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

// interval grows with the job, since a store bills each write.
func (m *progressMeter) interval() time.Duration {
	if !storage.IsRemote(string(m.Run.Folder)) {
		return time.Second
	}
	return min(time.Second+time.Since(m.started)/20, time.Minute)
}

// flush ends a bundle. No write is under way after it, so none can follow the manifest.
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
