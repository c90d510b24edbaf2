package transforms

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"runtime/debug"
	"strings"

	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

const shareFiles = "put the job's files in gs:// or s3://, or on a disk that every worker mounts at the same path"

// A workerError is an error in another process than the job's. A runner reports it only as text, among plans and stack
// traces, so its message has marks at both ends by which [Job.Cause] finds it.
type workerError struct{ error }

var markedError = regexp.MustCompile(`(?s)\[corpuspack: (.*?) :corpuspack\]`)

func (e workerError) Error() string {
	text := e.error.Error()
	if errors.Is(e.error, fs.ErrNotExist) {
		cause, _, _ := strings.Cut(text, "; ") // its remedy is for the machine that has the file
		text = fmt.Sprintf("%s, on the worker %s; %s", cause, hostname(), shareFiles)
	}
	return "[corpuspack: " + strings.ToValidUTF8(text, "\ufffd") + " :corpuspack]"
}

func (e workerError) Unwrap() error { return e.error }

func hostname() string {
	name, _ := os.Hostname()
	return cmp.Or(name, "without a name")
}

// Cause takes the error of a pipeline's run, and returns that of the step that failed, wherever it ran. If no step
// has failed it returns runErr. An error from another process has only its text.
func (j *Job) Cause(runErr error) error {
	if err := j.Err(); err != nil || runErr == nil {
		return err
	}
	if marked := markedError.FindStringSubmatch(runErr.Error()); marked != nil {
		return errors.New(marked[1])
	}
	return runErr
}

// An expectation is what a worker in another process must have in common with the one that built the graph.
type expectation struct {
	Version string
	Folder  []byte
}

func newExpectation(options []Option) expectation {
	return expectation{moduleVersion(), []byte(settingsOf(options).begunFolder)}
}

// moduleVersion returns "" for a build that has none.
func moduleVersion() string {
	if build, found := debug.ReadBuildInfo(); found {
		for _, module := range append([]*debug.Module{&build.Main}, build.Deps...) {
			if module.Path == "github.com/corpuspack/corpuspack" && module.Version != "(devel)" {
				return module.Version
			}
		}
	}
	return ""
}

func (e expectation) check(ctx context.Context, job *Job) error {
	if !job.isElsewhere() {
		return nil
	}
	if own := moduleVersion(); own != "" && e.Version != "" && own != e.Version {
		return workerError{fmt.Errorf("the worker %s runs corpuspack %s, and the job is from %s; give the workers the same version", hostname(), own, e.Version)}
	}
	if len(e.Folder) == 0 {
		return nil
	}
	// A worker that cannot see the folder would make one of that name on its own disk, and write its shards there.
	_, err := storage.Stat(ctx, storage.Join(string(e.Folder), layout.BegunName))
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s: the worker %s cannot see this folder; %s", e.Folder, hostname(), shareFiles)
	}
	return job.fail(afterInput, err)
}
