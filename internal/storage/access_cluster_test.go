//go:build cluster

package storage_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/internal/servers"
	"github.com/corpuspack/corpuspack/internal/storage"
)

func checkRefused(t *testing.T, what string, err error) {
	t.Helper()
	if errors.Is(err, fs.ErrNotExist) || !strings.Contains(fmt.Sprint(err), "access is refused") {
		t.Errorf("%s: got %v, want a refusal", what, err)
	}
}

func TestClusterNeedsOnlyOnePrefix(t *testing.T) {
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		s.Misbehave(t, servers.OnlyPrefix("team/"))
		ctx, fault := storage.NotingFaults(t.Context())
		if _, err := storage.Stat(ctx, bucket+"/team"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("the empty prefix gives %v", err)
		}
		servers.Put(t, bucket+"/team/in/ab", "text")
		for _, folder := range []string{"/team", "/team/", "/team/in"} {
			if info, err := storage.Stat(ctx, bucket+folder); err != nil || info.Kind != storage.Folder {
				t.Errorf("%s is %v: %v", folder, info, err)
			}
		}
		if _, matches, err := storage.Glob(ctx, bucket+"/team/**/a*"); err != nil || fmt.Sprint(matches) != "[in/ab]" {
			t.Errorf("got %q: %v", matches, err)
		}
		if _, err := storage.ReadFile(ctx, bucket+"/team/in/a"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a missing object gives %v", err)
		}
		if err := errors.Join(storage.Remove(ctx, bucket+"/team/in/a"), fault()); err != nil {
			t.Error(err)
		}
		_, err := storage.Stat(t.Context(), bucket+"/other")
		checkRefused(t, "another prefix", err)
	})
}

func TestClusterNeverTakesAForbiddenObjectForMissing(t *testing.T) {
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		servers.Put(t, bucket+"/a", "text")
		servers.Put(t, bucket+"/a.old", "text")
		failRequests(t, s, http.StatusForbidden, func(r *http.Request) bool { return !servers.IsListing(r) })
		_, err := storage.Stat(t.Context(), bucket+"/a")
		checkRefused(t, "stat", err)
		checkRefused(t, "removal", storage.Remove(t.Context(), bucket+"/a"))
	})
}
