//go:build unix

package parent

import (
	"errors"
	"os"
	"syscall"
	"time"
)

const pollInterval = 200 * time.Millisecond

// Wait returns when a process has ended. It is this one's parent, or has started it through a wrapper.
func Wait(pid int) {
	// A parent that has ended but is not yet reaped still takes signals, but its children have a new parent at once.
	for first := os.Getppid(); os.Getppid() == first && !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH); {
		time.Sleep(pollInterval)
	}
}
