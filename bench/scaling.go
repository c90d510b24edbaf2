//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"
)

// scaling sets two workers beside one. Two separate jobs at once show how much the machine's second core can give.
func (b *bench) scaling(ctx context.Context) error {
	if err := b.copyTenfold(); err != nil {
		return err
	}
	b.row("whole job\tone worker\ttwo workers\tspeed-up\tspeed-up of two separate jobs")
	for _, in := range []struct{ name, path string }{
		{"the corpus", b.corpus}, {"as one gzip file", b.path(gzipCopy)}, {"as one plain file", b.path(plainCopy)},
		{"ten times the corpus", b.path("tenfold")},
	} {
		f := figures{}
		for range b.rounds {
			one, oneErr := b.job(ctx, in.path, 1)
			two, twoErr := b.job(ctx, in.path, 2)
			separate, separateErr := b.timeSeparateJobs(ctx, in.path)
			if err := errors.Join(oneErr, twoErr, separateErr); err != nil {
				return err
			}
			f.add("one", one.seconds)
			f.add("two", two.seconds)
			f.add("separate", separate)
		}
		one, two := median(f["one"]), median(f["two"])
		b.row("%s\t%.2f s\t%.2f s\t%.2f\t%.2f", in.name, one, two, one/two, 2*one/median(f["separate"]))
	}
	return nil
}

// timeSeparateJobs runs two jobs of one worker at once, and returns the mean of their times.
func (b *bench) timeSeparateJobs(ctx context.Context, input string) (seconds float64, _ error) {
	var used [2]usage
	var group errgroup.Group
	for i := range used {
		group.Go(func() (err error) {
			used[i], err = b.replace(ctx, 1, fmt.Sprint("separate-", i), "--input", input, "--workers", "1")
			return err
		})
	}
	err := group.Wait()
	return (used[0].seconds + used[1].seconds) / 2, err
}
