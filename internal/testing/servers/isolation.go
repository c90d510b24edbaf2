//go:build cluster

// Package servers starts the servers that tests need. They listen on more than
// loopback, and Prism runs any job that it is sent, so they start only where there is no other interface.
package servers

import (
	"fmt"
	"net"
	"testing"
)

// CheckIsolation fails unless loopback is the only interface that is up.
func CheckIsolation() error {
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("a server could be reached through %s; run the tests with -exec .ci/loopback-only, as docs/testing.md shows", i.Name)
		}
	}
	return err
}

// RequireIsolation is [CheckIsolation] for a test.
func RequireIsolation(t *testing.T) {
	t.Helper()
	if err := CheckIsolation(); err != nil {
		t.Fatal(err)
	}
}
