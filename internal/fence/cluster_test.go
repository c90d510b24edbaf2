//go:build cluster

package fence_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/corpuspack/corpuspack/internal/fence"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/internal/testing/servers"
)

func TestClusterFencesABucket(t *testing.T) {
	servers.EachStore(t, func(t *testing.T, _ *servers.Store, bucket string) { checkFence(t, bucket+"/out") })
}

func TestClusterGivesALeaseToOneOfMany(t *testing.T) {
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		const rivals = 4
		// The writes wait for each other, so every rival has found the folder free. They then reach the store in turn.
		var arrived sync.WaitGroup
		var writes atomic.Int64
		turns := make(chan struct{}, 1)
		turns <- struct{}{}
		arrived.Add(rivals)
		s.Misbehave(t, func(r *http.Request) servers.Fault {
			if servers.IsUpload(r) && writes.Add(1) <= rivals {
				arrived.Done()
				arrived.Wait()
				<-turns
			}
			return servers.Fault{}
		})
		var holders atomic.Int64
		var racers sync.WaitGroup
		for range rivals {
			racers.Go(func() {
				defer func() { turns <- struct{}{} }()
				if lease, err := fence.Acquire(t.Context(), bucket); err == nil {
					holders.Add(1)
					t.Cleanup(func() { lease.Release(t.Context()) })
				} else if !strings.Contains(err.Error(), "another job is writing") {
					t.Error(err)
				}
			})
		}
		if racers.Wait(); holders.Load() != 1 {
			t.Errorf("%d hold the lease", holders.Load())
		}
	})
}

func TestClusterSwapsOnlyWhatItHasRead(t *testing.T) {
	servers.EachStore(t, func(t *testing.T, _ *servers.Store, bucket string) {
		path := bucket + "/a"
		servers.Put(t, path, "one")
		old, err := storage.ReadSnapshot(t.Context(), path)
		if err = errors.Join(err, storage.Swap(t.Context(), path, old, []byte("two"))); err != nil {
			t.Fatal(err)
		}
		if err := storage.Swap(t.Context(), path, old, []byte("three")); !errors.Is(err, storage.ErrConflict) {
			t.Errorf("after a change, got %v", err)
		}
		old, err = storage.ReadSnapshot(t.Context(), path)
		if err = errors.Join(err, storage.Remove(t.Context(), path)); err != nil || string(old.Data) != "two" {
			t.Fatalf("got %q: %v", old.Data, err)
		}
		if err := storage.Swap(t.Context(), path, old, []byte("four")); !errors.Is(err, storage.ErrConflict) {
			t.Errorf("after a removal, got %v", err)
		}
	})
}

func TestClusterWorksWithoutConditionalWrites(t *testing.T) {
	s := servers.Stores(t)[0]
	bucket := s.NewBucket(t)
	s.Misbehave(t, func(r *http.Request) servers.Fault {
		if servers.IsUpload(r) && r.Header.Get("If-Match")+r.Header.Get("If-None-Match") != "" {
			return servers.Fault{Status: http.StatusNotImplemented}
		}
		return servers.Fault{}
	})
	checkFence(t, bucket)
}

// A store that throttles keeps an upload waiting long after it was first allowed.
func TestClusterStopsAnUploadThatIsBeingRetried(t *testing.T) {
	for _, size := range []int{10, 20 << 20} {
		servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
			_, id := newRun(t, bucket)
			withdraw := sync.OnceValue(func() error { return fence.Withdraw(t.Context(), bucket, id) })
			var attempts atomic.Int64
			s.Misbehave(t, func(r *http.Request) servers.Fault {
				query := r.URL.Query()
				isStartOrPart := query.Has("uploads") || query.Has("partNumber")
				if _, key := servers.Target(r); servers.IsUpload(r) && key == "shard" && !isStartOrPart && attempts.Add(1) == 1 && withdraw() == nil {
					return servers.Fault{Status: http.StatusServiceUnavailable}
				}
				return servers.Fault{}
			})
			err := storage.Commit(fence.Guard(t.Context(), bucket, id), bucket+"/shard", func(w io.Writer) error {
				_, err := w.Write(make([]byte, size))
				return err
			})
			if _, statErr := storage.Stat(t.Context(), bucket+"/shard"); !errors.Is(err, fence.ErrFenced) || !errors.Is(statErr, fs.ErrNotExist) || attempts.Load() != 1 {
				t.Error(fmt.Sprint(size, " bytes: "), err, statErr, attempts.Load())
			}
		})
	}
}

// With --watch, one lease has a run for each append.
func TestClusterKeepsItsLeaseWhenANewIDCannotBeWritten(t *testing.T) {
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		lease, _ := newRun(t, bucket)
		failNewRun := func() {
			s.Misbehave(t, func(r *http.Request) servers.Fault {
				if servers.IsUpload(r) {
					return servers.Fault{Status: http.StatusBadRequest}
				}
				return servers.Fault{}
			})
			defer s.Misbehave(t, nil)
			if _, _, err := lease.NewRun(t.Context()); !errors.Is(err, storage.ErrStore) {
				t.Errorf("got %v", err)
			}
		}
		failNewRun()
		if _, _, err := lease.NewRun(t.Context()); err != nil {
			t.Errorf("the next run gives %v", err)
		}
		failNewRun()
		lease.Release(t.Context())
		if names, err := storage.List(t.Context(), bucket); err != nil || len(names) != 0 {
			t.Errorf("the folder has %q: %v", names, err)
		}
	})
}
