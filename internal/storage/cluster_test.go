//go:build cluster

package storage_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	gcs "cloud.google.com/go/storage"

	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/internal/testing/servers"
)

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}

func checkHolds(t *testing.T, path, want string) {
	t.Helper()
	if got, err := storage.ReadFile(t.Context(), path); err != nil || string(got) != want {
		t.Errorf("%s has %d bytes, want %d: %v", path, len(got), len(want), err)
	}
}

func TestClusterListsEveryPage(t *testing.T) {
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		want := []string{"a b+c%20é#?.txt", "sub"}
		for i := range 1100 {
			want = append(want, fmt.Sprintf("x%04d", i))
		}
		for range storage.Each(want, true, func(name string) (any, error) {
			servers.Put(t, bucket+"/in/"+strings.Replace(name, "sub", "sub/deep/y.gz", 1), name)
			return nil, nil
		}) {
			continue
		}
		servers.Put(t, bucket+"/in2/z", "beside")
		ctx := storage.TrustingListings(t.Context())
		s.Traffic()
		names, err := storage.List(ctx, bucket+"/in/")
		listed, _ := storage.Stat(ctx, bucket+"/in/"+want[0])
		if requests, _ := s.Traffic(); err != nil || !slices.Equal(names, want) || requests != 2 {
			t.Errorf("got %d names in %d requests, want %d in 2: %v", len(names), requests, len(want), err)
		}
		if asked, err := storage.Stat(t.Context(), bucket+"/in/"+want[0]); err != nil || asked != listed || asked.Modified.IsZero() {
			t.Errorf("the listing says %v, and the object %v: %v", listed, asked, err)
		}
		for pattern, want := range map[string]string{"/**/*.gz": "in/sub/deep/y.gz", "/i?/x109[89]": "in/x1098 in/x1099", "/in{2,3}/*": "in2/z", "/no/*": ""} {
			if _, matches, err := storage.Glob(t.Context(), bucket+pattern); err != nil || strings.Join(matches, " ") != want {
				t.Errorf("%s matches %q: %v", pattern, matches, err)
			}
		}
		if _, err := storage.Stat(t.Context(), bucket+"/i"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("the start of a name is not a folder, but got %v", err)
		}
	})
}

func TestClusterReadsAtAnyOffset(t *testing.T) {
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		data, random := noise(20<<20), rand.New(rand.NewPCG(1, 1))
		servers.Put(t, bucket+"/a", data)
		s.Traffic()
		checkHolds(t, bucket+"/a", data)
		if requests, _ := s.Traffic(); requests > 10 {
			t.Errorf("reading it through took %d requests", requests)
		}
		file, _, err := storage.Open(t.Context(), bucket+"/a")
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = file.Close() }()
		for i, at := 0, 0; i < 300; i++ {
			at = []int{at, at + random.IntN(300_000), random.IntN(len(data)), len(data) - 100}[random.IntN(4)]
			got, want := make([]byte, 1+random.IntN(50_000)), make([]byte, 50_000)
			n, err := file.ReadAt(got, int64(at))
			wantN, wantErr := strings.NewReader(data).ReadAt(want[:len(got)], int64(at))
			if at += n; !bytes.Equal(got[:n], want[:wantN]) || !errors.Is(err, wantErr) {
				t.Fatalf("read %d gave %d bytes and %v, want %d and %v", i, n, err, wantN, wantErr)
			}
		}
	})
}

func TestClusterOutlastsFaults(t *testing.T) {
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		var requests, downloads atomic.Int64
		s.Misbehave(t, func(r *http.Request) servers.Fault {
			if requests.Add(1)%3 == 1 {
				return servers.Fault{Status: http.StatusServiceUnavailable}
			}
			return servers.Fault{Cut: servers.IsDownload(r), After: 3 << 20, Stall: servers.IsDownload(r) && downloads.Add(1) == 6}
		})
		data := noise(40 << 20) // it goes up in parts
		servers.Put(t, bucket+"/a", data)
		// Only the download gets the short limit. On a busy machine the last part of the upload
		// would time out, and fake-gcs-server forgets an upload that it has finished.
		shorten(t, storage.StallLimit, 2*time.Second)
		checkHolds(t, bucket+"/a", data)
		if downloads.Load() < 13 {
			t.Errorf("only %d downloads were cut", downloads.Load())
		}
	})
}

func TestClusterAsksAgainWhenThereIsNoAnswer(t *testing.T) {
	shorten(t, storage.StallLimit, 500*time.Millisecond)
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		var requests atomic.Int64
		s.Misbehave(t, func(*http.Request) servers.Fault { return servers.Fault{Silent: requests.Add(1)%2 == 1} })
		servers.Put(t, bucket+"/a", "text")
		checkHolds(t, bucket+"/a", "text")
	})
}

func TestClusterNeverMixesVersions(t *testing.T) {
	servers.EachStore(t, func(t *testing.T, _ *servers.Store, bucket string) {
		servers.Put(t, bucket+"/a", "old old")
		file, err := storage.Ranges(t.Context(), bucket+"/a")
		servers.Put(t, bucket+"/a", "new new")
		if _, readErr := file.ReadAt(make([]byte, 3), 4); err != nil || !errors.Is(readErr, storage.ErrChanged) {
			t.Errorf("got %v, then %v", err, readErr)
		}
	})
}

func TestClusterCommitsWholeOrNotAtAll(t *testing.T) {
	servers.EachStore(t, func(t *testing.T, _ *servers.Store, bucket string) {
		servers.Put(t, bucket+"/a", "before")
		for _, size := range []int{0, 100, 40 << 20} {
			err := storage.Commit(t.Context(), bucket+"/a", func(w io.Writer) error {
				_, err := io.WriteString(w, noise(size))
				checkHolds(t, bucket+"/a", "before")
				return errors.Join(err, io.ErrNoProgress)
			})
			if checkHolds(t, bucket+"/a", "before"); !errors.Is(err, io.ErrNoProgress) {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestClusterTellsARefusalFromAMissingFile(t *testing.T) {
	servers.EachStore(t, func(t *testing.T, s *servers.Store, bucket string) {
		if _, err := storage.Stat(t.Context(), bucket+"-not/a"); err == nil || !strings.Contains(err.Error(), "no such bucket") {
			t.Errorf("got %v", err)
		}
		s.Misbehave(t, func(*http.Request) servers.Fault { return servers.Fault{Status: http.StatusForbidden} })
		if _, err := storage.Stat(t.Context(), bucket+"/a"); errors.Is(err, fs.ErrNotExist) || !strings.Contains(fmt.Sprint(err), "access is refused") {
			t.Errorf("got %v", err)
		}
	})
}

// These are made with Google's client, since ours would not write them.
func TestClusterTakesWhatOtherToolsWrite(t *testing.T) {
	bucket := servers.Stores(t)[1].NewBucket(t)
	client, err := gcs.NewClient(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var zipped bytes.Buffer
	zip := gzip.NewWriter(&zipped)
	_, _ = io.WriteString(zip, strings.Repeat("text ", 100))
	_ = zip.Close()
	for key, data := range map[string]string{"in/": "", "in/a.gz": zipped.String(), "in/b": "", "in/b/c": "c", "in/b_$folder$": "", "both/a": "a", "both/a/b": "b", "odd//a": "a"} {
		w := client.Bucket(strings.TrimPrefix(bucket, "gs://")).Object(key).NewWriter(t.Context())
		if strings.HasSuffix(key, ".gz") {
			w.ContentEncoding = "gzip"
		}
		if _, err := io.WriteString(w, data); err != nil || w.Close() != nil {
			t.Fatal(key, err)
		}
	}
	checkHolds(t, bucket+"/in/a.gz", zipped.String())
	names, err := storage.List(t.Context(), bucket+"/in")
	if info, _ := storage.Stat(t.Context(), bucket+"/in/b"); err != nil || fmt.Sprint(names) != "[a.gz b]" || info.Kind != storage.Folder {
		t.Errorf("got %q and %v: %v", names, info, err)
	}
	for folder, want := range map[string]string{"/both": "both an object and a folder", "/odd": "empty part"} {
		if _, err := storage.List(t.Context(), bucket+folder); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
