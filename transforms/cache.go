package transforms

import (
	"context"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/internal/storage"
)

// A fileCache holds what a job has loaded from files, in one version for each key.
type fileCache[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]cachedFile[V]
}

type cachedFile[V any] struct {
	version fileVersion
	value   V
}

// A fileVersion says when files have to be loaded anew. It is zero in a job from [NewJob], which loads each once.
// The shared job and that of a worker outlive their pipelines, and a file may be replaced between two.
type fileVersion struct {
	user  string          // from [Job.fileUser]
	files [2]storage.Info // for one pipeline that is run again
}

// fileUser returns what a DoFn has to carry so that it shares files only with the other DoFns of its job, or if it was given none, of its pipeline.
func (j *Job) fileUser(s beam.Scope) string {
	if j.recorded {
		return j.id
	}
	return graphOf(s).id
}

// versionOf takes up to two paths. One that is empty, or is the name of a language, counts for nothing.
func (j *Job) versionOf(ctx context.Context, user string, paths ...string) (version fileVersion) {
	if j.recorded {
		return version
	}
	version.user = user
	for i, path := range paths {
		if path != "" {
			version.files[i], _ = storage.Stat(ctx, path) // loading it reports any fault
		}
	}
	return version
}

// get loads the value unless the cache has this version. An older version is left to the DoFns that may still use it.
func (c *fileCache[K, V]) get(key K, version fileVersion, load func() (V, error)) (V, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry, found := c.entries[key]; found && entry.version == version {
		return entry.value, nil
	}
	value, err := load()
	if err != nil {
		return value, err
	}
	if c.entries == nil {
		c.entries = map[K]cachedFile[V]{}
	}
	c.entries[key] = cachedFile[V]{version, value}
	return value, nil
}

// settled returns the value that a job from [NewJob] has loaded, and so will use. It finds none in any other job.
func (c *fileCache[K, V]) settled(key K) (value V, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, found := c.entries[key]
	return entry.value, found && entry.version == fileVersion{}
}

// takeAll empties the cache.
func (c *fileCache[K, V]) takeAll() (values []V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, entry := range c.entries {
		values = append(values, entry.value)
	}
	c.entries = nil
	return values
}
