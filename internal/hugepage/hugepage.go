// Package hugepage makes tables that are read at random, and asks the system to keep them in huge pages.
// In pages of 4 KB, a table of some megabytes has more pages than the processor's TLB holds, so most
// look-ups would first wait for the page tables. In a virtual machine they would wait for two sets of those.
package hugepage

import (
	"unsafe"

	"github.com/corpuspack/corpuspack/internal/view"
)

const pageBytes = 2 << 20

// Make is make([]T, n) for a type that has no pointers, and whose size is a power of two.
func Make[T any](n int) []T {
	size := int(unsafe.Sizeof(*new(T)))
	if !supported || n*size < pageBytes {
		return make([]T, n)
	}
	// A huge page starts at a multiple of its size, so the table has to as well.
	padded := make([]T, n+pageBytes/size)
	skip := int(-uintptr(unsafe.Pointer(&padded[0]))%pageBytes) / size
	table := padded[skip : skip+n : skip+n]
	advise(view.Bytes(table))
	return table
}
