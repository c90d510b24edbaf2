package hugepage

import "golang.org/x/sys/unix"

const supported = true

func advise(memory []byte) {
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // a system that refuses only makes the table slower
}
