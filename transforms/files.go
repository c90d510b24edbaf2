package transforms

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/internal/storage"
)

// A fingerprinted is a value that was loaded from files, such as rules or a table of vectors.
type fingerprinted interface{ Fingerprint() string }

// A fileCache holds what the steps of a job have loaded in this process, in one version for each key.
type fileCache struct {
	mu      sync.Mutex
	entries map[string]cachedFile
}

type cachedFile struct {
	value       any
	fingerprint func() string // computed once, since for vectors that reads the whole table
	// version is empty in a job from [NewJob], which loads each file once. The shared job and that of
	// a worker outlive their pipelines, so they load a file anew for another pipeline, or if it has changed.
	version string
}

// A fileLoader is what a DoFn carries so that its step can call [load].
type fileLoader struct {
	JobID string
	// Owner is the job, or for a step without one, the pipeline. DoFns share what they load only with those of the same owner.
	Owner string
	// Expected are the fingerprints of what the process that built the graph has loaded, by key.
	Expected map[string]string
}

func newFileLoader(s beam.Scope, job *Job) fileLoader {
	if !job.isPrivate {
		return fileLoader{JobID: job.id, Owner: graphOf(s).id}
	}
	l := job.loader()
	l.Expected = map[string]string{}
	job.files.mu.Lock()
	defer job.files.mu.Unlock()
	for key, entry := range job.files.entries {
		l.Expected[key] = entry.fingerprint()
	}
	return l
}

type loaderKey struct{}

func (l fileLoader) attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, loaderKey{}, l)
}

func (j *Job) loader() fileLoader { return fileLoader{JobID: j.id, Owner: j.id} }

// loading returns a context under which [load] uses the job's cache.
func (j *Job) loading(ctx context.Context) context.Context { return j.loader().attach(ctx) }

// load returns what open makes of some files, under some options. It calls open only if the context's job has not loaded that yet.
// On a worker it fails if the files are not those that the job began with.
func load[T fingerprinted](ctx context.Context, paths []string, options any, open func() (T, error)) (value T, err error) {
	l, found := ctx.Value(loaderKey{}).(fileLoader)
	if !found {
		return open()
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == "" })
	job, key, version := findJob(l.JobID), fmt.Sprintf("%T %q %v", value, paths, options), ""
	if !job.isPrivate {
		version = l.Owner
		for _, path := range paths {
			info, _ := storage.Stat(ctx, path) // open reports any fault
			version += fmt.Sprint(info)
		}
	}
	job.files.mu.Lock()
	defer job.files.mu.Unlock()
	if entry, found := job.files.entries[key]; found && entry.version == version {
		return entry.value.(T), nil
	}
	if value, err = open(); err != nil {
		return value, err
	}
	if expected := l.Expected[key]; expected != "" && expected != value.Fingerprint() {
		return value, fmt.Errorf("%s: what the worker %s has at this path is not what the job began with; %s, and leave them unchanged", strings.Join(paths, " or "), hostname(), shareFiles)
	}
	if job.files.entries == nil {
		job.files.entries = map[string]cachedFile{}
	}
	job.files.entries[key] = cachedFile{value, sync.OnceValue(value.Fingerprint), version} // an older version is left to the DoFns that may still use it
	return value, nil
}

// close empties the cache, and closes what needs that.
func (c *fileCache) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, entry := range c.entries {
		if closer, isCloser := entry.value.(io.Closer); isCloser {
			_ = closer.Close() // it was only read
		}
	}
	c.entries = nil
}
