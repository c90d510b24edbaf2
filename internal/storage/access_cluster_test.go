//go:build cluster

package storage_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/internal/testing/servers"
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

func TestClusterReadsS3Anonymously(t *testing.T) {
	s := servers.Stores(t)[0]
	bucket := s.NewBucket(t)
	servers.Put(t, bucket+"/in/a", "text")
	unopened, public := s.NewBucket(t), servers.WithAccess(bucket, "anonymous")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	if _, err := storage.Stat(t.Context(), unopened+"/a"); !strings.HasSuffix(fmt.Sprint(err), "write "+servers.WithAccess(unopened, "anonymous")) {
		t.Errorf("without credentials, got %v", err)
	}
	checkHolds(t, public+"/in/a", "text")
	if _, matches, err := storage.Glob(t.Context(), public+"/**/a"); err != nil || fmt.Sprint(matches) != "[in/a]" {
		t.Errorf("got %q: %v", matches, err)
	}
	if err := commitText(t.Context(), public+"/b", "text"); !strings.Contains(fmt.Sprint(err), "leave out anonymous@") {
		t.Errorf("writing gives %v", err)
	}
}

// Requests to an emulator never have credentials, so this tries the transport alone, against a mock.
func TestClusterReadsGCSAnonymously(t *testing.T) {
	servers.RequireIsolation(t)
	t.Setenv("STORAGE_EMULATOR_HOST", "")
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", filepath.Join(t.TempDir(), "missing.json"))
	if _, err := storage.GCSTransport(t.Context(), "gs://bucket"); !strings.Contains(fmt.Sprint(err), "missing.json") {
		t.Errorf("without credentials, got %v", err)
	}
	mock := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the request has credentials")
		}
	}))
	defer mock.Close()
	transport, err := storage.GCSTransport(t.Context(), "gs://anonymous@bucket")
	if err != nil {
		t.Fatal(err)
	}
	response, err := (&http.Client{Transport: transport}).Get(mock.URL)
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
}

func TestClusterPaysOnlyWhenItIsToldTo(t *testing.T) {
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		failRequests(t, s, http.StatusForbidden, func(r *http.Request) bool { return !servers.IsPaidFor(r) })
		paid := servers.WithAccess(bucket, s.RequesterPays())
		for _, data := range []string{"text", noise(largeSize)} {
			servers.Put(t, paid+"/a", data)
			checkHolds(t, paid+"/a", data)
		}
		if names, err := storage.List(t.Context(), paid); err != nil || len(names) != 1 {
			t.Errorf("got %q: %v", names, err)
		}
		if _, err := storage.Stat(t.Context(), bucket+"/a"); !strings.Contains(fmt.Sprint(err), s.Scheme+"://requester-pays") {
			t.Errorf("the plain path gives %v", err)
		}
		if err := storage.Remove(t.Context(), paid+"/a"); err != nil {
			t.Error(err)
		}
	})
}
