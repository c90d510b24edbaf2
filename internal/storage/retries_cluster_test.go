//go:build cluster

package storage_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/retry"

	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/internal/testing/servers"
)

// largeSize is enough for both clients to upload an object in parts.
const largeSize = 17 << 20

// shorten changes a limit for the buckets that a test opens afterwards.
func shorten(t *testing.T, limit *time.Duration, to time.Duration) {
	before := *limit
	*limit = to
	t.Cleanup(func() { *limit = before })
}

func shortenPauses(t *testing.T) {
	shorten(t, storage.FirstPause, time.Microsecond)
	shorten(t, storage.LongestPause, time.Microsecond)
}

func commitText(ctx context.Context, path, text string) error {
	return storage.Commit(ctx, path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// failRequests answers some kind of request with a status, and counts those requests.
func failRequests(t *testing.T, s *servers.Store, status int, kind func(*http.Request) bool) *atomic.Int64 {
	var count atomic.Int64
	s.Misbehave(t, func(r *http.Request) servers.Fault {
		if !kind(r) {
			return servers.Fault{}
		}
		count.Add(1)
		return servers.Fault{Status: status}
	})
	return &count
}

func anyRequest(*http.Request) bool { return true }

// isLastPart reports whether a request has the short last part of an object of largeSize.
func isLastPart(r *http.Request) bool {
	return r.URL.Query().Get("partNumber") == "3" || strings.HasSuffix(r.Header.Get("Content-Range"), fmt.Sprint("/", largeSize))
}

func TestClusterRidesOutThrottlingWithAWarning(t *testing.T) {
	shortenPauses(t)
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		var warnings []string
		storage.OnWarning(func(message string) { warnings = append(warnings, message) })
		defer storage.OnWarning(func(string) {})
		var requests atomic.Int64
		s.Misbehave(t, func(*http.Request) servers.Fault {
			n := requests.Add(1)
			if n%storage.DefaultAttempts == 0 { // each request succeeds at its last attempt
				return servers.Fault{}
			}
			return servers.Fault{Status: []int{http.StatusServiceUnavailable, http.StatusTooManyRequests}[n%2]}
		})
		servers.Put(t, bucket+"/a", "text")
		checkHolds(t, bucket+"/a", "text")
		if names, err := storage.List(t.Context(), bucket); err != nil || len(names) != 1 {
			t.Errorf("got %q: %v", names, err)
		}
		if err := storage.Remove(t.Context(), bucket+"/a"); err != nil {
			t.Error(err)
		}
		if len(warnings) == 0 || len(warnings) > 2 || !strings.HasPrefix(warnings[0], bucket+": the store answers with status 429") {
			t.Errorf("%d requests gave the warnings %q", requests.Load(), warnings)
		}
	})
}

func TestClusterEndsEveryKindOfRetry(t *testing.T) {
	shortenPauses(t)
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		servers.Put(t, bucket+"/a", "text")
		uploadLarge := func() error { return commitText(ctx, bucket+"/b", noise(largeSize)) }
		for name, test := range map[string]struct {
			fails func(*http.Request) bool
			do    func() error
		}{
			"stat":                    {anyRequest, func() error { _, err := storage.Stat(ctx, bucket+"/a"); return err }},
			"listing":                 {anyRequest, func() error { _, err := storage.List(ctx, bucket); return err }},
			"download":                {servers.IsDownload, func() error { _, err := storage.ReadFile(ctx, bucket+"/a"); return err }},
			"removal":                 {anyRequest, func() error { return storage.Remove(ctx, bucket+"/a") }},
			"small upload":            {anyRequest, func() error { return commitText(ctx, bucket+"/b", "text") }},
			"start of a large upload": {anyRequest, uploadLarge},
			"part of a large upload":  {isLastPart, uploadLarge},
		} {
			requests := failRequests(t, s, http.StatusServiceUnavailable, test.fails)
			err := test.do()
			if requests.Load() != storage.DefaultAttempts || !errors.Is(err, storage.ErrStore) || !strings.Contains(err.Error(), "status 503") {
				t.Errorf("%s: after %d requests, got %v", name, requests.Load(), err)
			}
		}
	})
}

func TestClusterGivesEachRequestOfAnUploadItsOwnAttempts(t *testing.T) {
	shortenPauses(t)
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		var starts, lastParts atomic.Int64
		s.Misbehave(t, func(r *http.Request) servers.Fault {
			if starts.Add(1) < storage.DefaultAttempts || isLastPart(r) && lastParts.Add(1) < storage.DefaultAttempts {
				return servers.Fault{Status: http.StatusTooManyRequests}
			}
			return servers.Fault{}
		})
		data := noise(largeSize)
		servers.Put(t, bucket+"/a", data)
		if checkHolds(t, bucket+"/a", data); lastParts.Load() != storage.DefaultAttempts {
			t.Errorf("the last part was sent %d times", lastParts.Load())
		}
	})
}

func TestClusterAsksAgainWhenAListingStalls(t *testing.T) {
	shorten(t, storage.StallLimit, 500*time.Millisecond)
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		servers.Put(t, bucket+"/a", "text")
		var listings atomic.Int64
		s.Misbehave(t, func(r *http.Request) servers.Fault {
			return servers.Fault{Cut: servers.IsListing(r) && listings.Add(1) == 1, Stall: true, After: 20}
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if names, err := storage.List(ctx, bucket); err != nil || len(names) != 1 || listings.Load() < 2 {
			t.Errorf("got %q in %d requests: %v", names, listings.Load(), err)
		}
	})
}

func TestClusterHonoursTheRetrySettingsOfAWS(t *testing.T) {
	shortenPauses(t)
	s := servers.Stores(t)[0]
	profile := func(line string) string {
		path := filepath.Join(t.TempDir(), "config")
		if err := os.WriteFile(path, []byte("[default]\n"+line+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	for _, test := range []struct {
		variable, value string
		attempts        int64
		adaptive        bool
	}{
		{"AWS_MAX_ATTEMPTS", "1", 1, false},
		{"AWS_MAX_ATTEMPTS", "200", 200, false},
		{"AWS_CONFIG_FILE", profile("max_attempts = 4"), 4, false},
		{"AWS_RETRY_MODE", "standard", storage.DefaultAttempts, false},
		{"AWS_RETRY_MODE", "adaptive", storage.DefaultAttempts, true},
		{"AWS_CONFIG_FILE", profile("retry_mode = adaptive"), storage.DefaultAttempts, true},
	} {
		t.Run(test.variable, func(t *testing.T) {
			bucket := s.NewBucket(t)
			t.Setenv(test.variable, test.value)
			requests := failRequests(t, s, http.StatusInternalServerError, anyRequest) // throttling would slow the adaptive mode
			if _, err := storage.Stat(t.Context(), bucket+"/a"); !errors.Is(err, storage.ErrStore) || requests.Load() != test.attempts {
				t.Errorf("%s: after %d requests, got %v", test.value, requests.Load(), err)
			}
			retryer, err := storage.S3Retryer(t.Context(), bucket)
			if _, adaptive := retryer.(*retry.AdaptiveMode); err != nil || adaptive != test.adaptive {
				t.Errorf("%s: the retryer is a %T: %v", test.value, retryer, err)
			}
		})
	}
	t.Setenv("AWS_RETRY_MODE", "nonsense")
	if _, err := storage.Stat(t.Context(), "s3://unopened/a"); !strings.Contains(fmt.Sprint(err), "settings for S3") {
		t.Errorf("got %v", err)
	}
}

// Google's client would go on with a cut download by itself, at once and without end.
func TestClusterEndsADownloadThatIsAlwaysCut(t *testing.T) {
	shortenPauses(t)
	shorten(t, storage.StallLimit, 2*time.Second)
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		servers.Put(t, bucket+"/a", "text")
		var downloads atomic.Int64
		s.Misbehave(t, func(r *http.Request) servers.Fault {
			if !servers.IsDownload(r) {
				return servers.Fault{}
			}
			downloads.Add(1)
			return servers.Fault{Cut: true}
		})
		_, err := storage.ReadFile(t.Context(), bucket+"/a")
		if downloads.Load() != 10 || !strings.Contains(fmt.Sprint(err), "was cut 10 times at byte 0") {
			t.Errorf("after %d requests, got %v", downloads.Load(), err)
		}
	})
}

// Google's real store speaks HTTP/2 and the emulator does not, so those errors come from a mock.
func TestClusterRetriesGCSAfterALostConnection(t *testing.T) {
	servers.RequireIsolation(t)
	mock := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	mock.EnableHTTP2 = true
	mock.StartTLS()
	defer mock.Close()
	get := func(client *http.Client) error {
		response, err := client.Get(mock.URL)
		if err == nil {
			_ = response.Body.Close()
		}
		return err
	}
	failed := func(cause error) error { return &url.Error{Op: "Get", URL: mock.URL, Err: cause} }
	for _, test := range []struct {
		err  error
		want bool
	}{
		{get(mock.Client()), true}, // the stream is reset
		{failed(errors.New("http2: server sent GOAWAY and closed the connection")), true},
		{failed(&net.OpError{Op: "dial", Err: os.NewSyscallError("connect", syscall.ENETUNREACH)}), true},
		{failed(&net.OpError{Op: "dial", Err: os.NewSyscallError("connect", syscall.EHOSTUNREACH)}), true},
		{failed(context.Canceled), false},
		{get(&http.Client{}), false}, // the certificate is not trusted
	} {
		if got := storage.ShouldRetryGCS("gs://bucket", 1, test.err); got != test.want {
			t.Errorf("%v: got %v", test.err, got)
		}
	}
}
