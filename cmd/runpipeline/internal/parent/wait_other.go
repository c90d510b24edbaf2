//go:build !unix

package parent

import "os"

// Wait returns when a process has ended. Windows lets any process be waited for.
func Wait(pid int) {
	if process, err := os.FindProcess(pid); err == nil {
		_, _ = process.Wait()
	}
}
