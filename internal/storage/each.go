package storage

import "iter"

// requestsAtOnce is enough to hide an object store's latency.
const requestsAtOnce = 32

// Each calls do for each item, and yields the results in order. If parallel, it works on many at once.
// It has stopped working by the time the sequence ends.
func Each[In, Out any](items []In, parallel bool, do func(In) (Out, error)) iter.Seq2[Out, error] {
	type result struct {
		out Out
		err error
	}
	return func(yield func(Out, error) bool) {
		var pending []chan result
		defer func() {
			for _, done := range pending {
				<-done
			}
		}()
		for next := 0; next < len(items) || len(pending) > 0; {
			var r result
			if parallel {
				for ; next < len(items) && len(pending) < requestsAtOnce; next++ {
					done, item := make(chan result, 1), items[next]
					pending = append(pending, done)
					go func() {
						out, err := do(item)
						done <- result{out, err}
					}()
				}
				r = <-pending[0]
				pending = pending[1:]
			} else {
				r.out, r.err = do(items[next])
				next++
			}
			if !yield(r.out, r.err) {
				return
			}
		}
	}
}
