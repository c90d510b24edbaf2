package storage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/googleapis/gax-go/v2"
)

// defaultAttempts is how often a request is sent. The pauses between the attempts come to about five minutes.
const defaultAttempts = 30

// These are variables so that tests can shorten them.
var (
	// The pause after a failure is random, up to a limit that doubles from firstPause to longestPause.
	firstPause   = 100 * time.Millisecond
	longestPause = 30 * time.Second
	// stallLimit ends a connection that has gone silent, which nothing else would notice.
	stallLimit = time.Minute
)

// pause returns how long to wait after a request has failed so many times.
func pause(failures int) time.Duration {
	limit := firstPause
	for ; failures > 1 && limit < longestPause; failures-- {
		limit = min(2*limit, longestPause)
	}
	return (&gax.Backoff{Initial: limit, Max: limit}).Pause()
}

// tuneTransport makes a request fail when it stalls, so that it is tried again.
func tuneTransport(t *http.Transport) {
	dial, limit := t.DialContext, stallLimit
	t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return idleTimeoutConn{conn, limit}, nil
	}
	t.ResponseHeaderTimeout = limit // with HTTP/2, other requests may keep the connection busy
	t.MaxIdleConnsPerHost = 64
}

// An idleTimeoutConn fails once no bytes have moved in either direction for some time.
// The clients have no limit of their own on sending a request or on reading the body of an answer.
type idleTimeoutConn struct {
	net.Conn
	limit time.Duration
}

func (c idleTimeoutConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.limit)) // it fails only on a closed connection, and then so does the read
	return c.Conn.Read(p)
}

func (c idleTimeoutConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.limit))
	return c.Conn.Write(p)
}

const (
	// failuresBeforeWarning keeps quiet about the occasional failure that every store has.
	failuresBeforeWarning = 3
	timeBetweenWarnings   = 30 * time.Second
)

var warnings = struct {
	sync.Mutex
	report func(message string)
	last   map[string]time.Time // by bucket
}{report: func(message string) { slog.Warn(message) }, last: map[string]time.Time{}}

// OnWarning sets the function that is told why a command is waiting for a store, as when requests keep failing and are being retried.
// Calls to it do not overlap. By default the warnings go to [slog.Warn].
func OnWarning(report func(message string)) {
	warnings.Lock()
	defer warnings.Unlock()
	warnings.report = report
}

// Warn passes a message to the function that was given to [OnWarning].
func Warn(message string) {
	warnings.Lock()
	defer warnings.Unlock()
	warnings.report(message)
}

// warnOfRetry reports a request that will be sent again. It limits the warnings for each bucket, since many requests fail at once.
func warnOfRetry(bucket string, failures, attempts int, err error) {
	netErr, found := errors.AsType[net.Error](err)
	timedOut := found && netErr.Timeout() // one such failure has already been a long wait
	if failures < failuresBeforeWarning && !timedOut {
		return
	}
	warnings.Lock()
	defer warnings.Unlock()
	if time.Since(warnings.last[bucket]) >= timeBetweenWarnings {
		warnings.last[bucket] = time.Now()
		warnings.report(fmt.Sprintf("%s: %v; trying again (attempt %d of %d)", bucket, answerOf(err), failures+1, attempts))
	}
}
