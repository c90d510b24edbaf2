package storage

import (
	"fmt"
	"strings"
	"testing"
)

func TestAccessIsKeptInAPathAndLeftOutOfItsIdentity(t *testing.T) {
	for _, root := range []string{"s3://anonymous@b", "s3://requester-pays@b", "gs://anonymous@b", "gs://requester-pays:example.com:project@b"} {
		if got := Parent(Join(root, "a")); got != root {
			t.Errorf("got %s, want %s", got, root)
		}
		if got, want := Identity(root+"/a@c/"), root[:2]+"://b/a@c"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestUnknownAccessIsRefused(t *testing.T) {
	for root, want := range map[string]string{
		"s3://anon@b":                   "write s3://anonymous@b, or s3://requester-pays@b",
		"s3://@b":                       "not a way of access",
		"s3://requester-pays:project@b": "not a way of access",
		"gs://requester-pays@b":         "gs://requester-pays:PROJECT@b",
		"gs://requester-pays:@b":        "gs://requester-pays:PROJECT@b",
		"gs://anonymous@":               "named in full",
		"gs://anonymous@a@b":            "named in full",
	} {
		if _, err := parseAddress(root); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", root, err, want)
		}
	}
}
