package report

import "slices"

// best keeps the first few of many items, in an order that has no ties.
type best[T any] struct {
	most  int
	order func(a, b T) int
	items []T // in order
}

// wants reports whether add would keep the item, for now.
func (b *best[T]) wants(item T) bool {
	return len(b.items) < b.most || b.most > 0 && b.order(item, b.items[b.most-1]) < 0
}

func (b *best[T]) add(item T) {
	if b.wants(item) {
		at, _ := slices.BinarySearchFunc(b.items, item, b.order)
		b.items = slices.Insert(b.items[:min(len(b.items), b.most-1)], at, item)
	}
}
