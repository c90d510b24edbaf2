//go:build prism

// Package isolation guards the tests that start Prism, which listens on every
// interface and runs any job that it is sent.
package isolation

import (
	"net"
	"testing"
)

// Require fails the test unless loopback is the only interface that is up.
func Require(t *testing.T) {
	t.Helper()
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			t.Fatalf("Prism could be reached through %s; run the tests with -exec .ci/loopback-only, as docs/testing.md shows", i.Name)
		}
	}
}
