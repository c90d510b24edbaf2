package storage_test

import (
	"testing"
	"time"

	"github.com/corpuspack/corpuspack/internal/storage"
)

func TestPausesComeToAboutFiveMinutes(t *testing.T) {
	const requests = 1000 // the mean of so many varies by about a second
	var total time.Duration
	for range requests {
		for failures := 1; failures < storage.DefaultAttempts; failures++ {
			total += storage.Pause(failures)
		}
	}
	if mean := total / requests; mean < 5*time.Minute || mean > 6*time.Minute {
		t.Errorf("a request that always fails waits for %v", mean)
	}
	// A user may ask for any number of attempts, and one mode of the SDK counts them from 0.
	for _, failures := range []int{0, 64, 1 << 30} {
		if pause := storage.Pause(failures); pause <= 0 || pause > *storage.LongestPause {
			t.Errorf("the pause after %d failures is %v", failures, pause)
		}
	}
}
