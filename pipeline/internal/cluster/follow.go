package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// A job has been submitted.
type job interface {
	// wait returns once the job has ended, with an error unless it has succeeded.
	wait(ctx context.Context) error
	counters(ctx context.Context) (Counters, error)
	// cancel returns errCannotCancel if the runner has no way to stop the job.
	cancel(ctx context.Context) error
	describe() (id, howToCancel string)
	close()
}

// ErrStillRunning means that a job may go on, though nothing here is following it any more.
var ErrStillRunning = errors.New("the job may still be running")

var (
	errCancelled    = errors.New("the job was cancelled on the cluster; run the same command to go on from there")
	errCannotCancel = errors.New("the runner cannot be told to stop it")
)

const (
	firstPoll = 200 * time.Millisecond
	// timeToAnswer limits each request for a job's state, counters or errors.
	timeToAnswer = 10 * time.Second
	// timeToCancel limits the requests that cancel a job.
	timeToCancel = 20 * time.Second
	// timeToEnd is how long a cancelled job is waited for. Dataflow can take minutes.
	timeToEnd = 3 * time.Second
)

// nextPoll slows down, since a service limits how often it is asked.
func nextPoll(interval time.Duration) time.Duration { return min(interval+interval/8, 10*time.Second) }

// follow returns when a job has ended, or when ctx has and the job has been stopped.
func follow(ctx context.Context, j job, s Submission) (Counters, error) {
	waiting, stopWaiting := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWaiting()
	ended := make(chan error, 1)
	go func() { ended <- j.wait(waiting) }()
	readCounters := func() (Counters, error) {
		limited, release := context.WithTimeout(ctx, timeToAnswer)
		defer release()
		return j.counters(limited)
	}
	for interval := firstPoll; ; interval = nextPoll(interval) {
		select {
		case <-time.After(interval):
			if counters, err := readCounters(); err == nil {
				s.Counted(counters)
			}
		case err := <-ended:
			if err != nil {
				return nil, err
			}
			counters, _ := readCounters() // the job's result does not depend on them
			return counters, nil
		case <-ctx.Done():
			return nil, cmp.Or(stop(waiting, j, s, ended), ctx.Err())
		}
	}
}

// stop first withdraws the run's id, which takes effect at once and on any runner. It then cancels the job, to free the cluster.
func stop(ctx context.Context, j job, s Submission, ended <-chan error) error {
	withdrawErr := s.Withdraw(ctx)
	limited, release := context.WithTimeout(ctx, timeToCancel)
	defer release()
	switch err := j.cancel(limited); {
	case err != nil && withdrawErr != nil:
		return lostTouch(j, fmt.Errorf("%w, and its id could not be removed from the output folder", err))
	case errors.Is(err, errCannotCancel):
		return nil // its workers fail by themselves
	case err != nil:
		return lostTouch(j, fmt.Errorf("it can commit nothing more, but %w", err))
	}
	select {
	case <-ended:
	case <-time.After(timeToEnd):
		if withdrawErr != nil {
			return lostTouch(j, errors.New("it has been told to stop, which can take minutes"))
		}
	}
	return nil
}

func lostTouch(j job, cause error) error {
	id, howToCancel := j.describe()
	return fmt.Errorf("%w as %s (%.300s); %s", ErrStillRunning, id, cause.Error(), howToCancel)
}
