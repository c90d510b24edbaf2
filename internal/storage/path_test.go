package storage_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/internal/storage"
)

func TestRemotePaths(t *testing.T) {
	for got, want := range map[*string]string{
		new(storage.Join("gs://b/a/", "c")):     "gs://b/a/c",
		new(storage.Join("s3://b", "c d#?%")):   "s3://b/c d#?%",
		new(storage.Parent("s3://b/a/c")):       "s3://b/a",
		new(storage.Parent("s3://b/a")):         "s3://b",
		new(storage.Parent("s3://b")):           "s3://b",
		new(storage.Identity("gs://b/./a//c/")): "gs://b/a/c",
		new(storage.Join("a/gs://b", "c")):      filepath.Join("a", "gs:", "b", "c"),
	} {
		if *got != want {
			t.Errorf("got %s, want %s", *got, want)
		}
	}
	if _, err := storage.Stat(t.Context(), "gs:/b/out"); err == nil || !strings.HasSuffix(err.Error(), "a slash is missing; write gs://b") {
		t.Errorf("got %v", err)
	}
	if !storage.Within("gs://b/out/a", "gs://b/out") || storage.Within("gs://b/out2/a", "gs://b/out") {
		t.Error("only whole parts of a path make one thing lie within another")
	}
	if root := string(filepath.Separator); !storage.Within(root+"a", root) || !storage.Within(root, root) {
		t.Error("the root holds every path on its disk")
	}
}
