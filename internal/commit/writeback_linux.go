package commit

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback is only a hint. Any failure to write shows in the sync that follows.
func startWriteback(file *os.File) {
	_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE)
}
