package hugepage

import (
	"slices"
	"testing"
	"unsafe"
)

func TestATableIsZerosAndALargeOneStartsAPage(t *testing.T) {
	for _, n := range []int{1, pageBytes/8 - 1, pageBytes / 8, pageBytes + 3} {
		table := Make[uint64](n)
		if len(table) != n || cap(table) != n || slices.Max(table) != 0 {
			t.Errorf("asked for %d, and got %d of %d", n, len(table), cap(table))
		}
		if offset := uintptr(unsafe.Pointer(&table[0])) % pageBytes; supported && 8*n >= pageBytes && offset != 0 {
			t.Errorf("a table of %d starts %d bytes into a page", n, offset)
		}
	}
}
