package storage

import (
	"io"
	"slices"
	"sync"
)

const (
	// maxCursors is for the columns of a Parquet file, which are read side by side.
	maxCursors = 16
	// maxGap is the most that a cursor skips by reading. About as many bytes arrive in the time that a new request takes.
	maxGap       = 256 << 10
	windowGrowth = 8
	maxWindow    = 64 << 20
)

// An openObject keeps a download open for each place where it is being read in order. Each new request
// there asks for more bytes than the last. A short read therefore fetches little, and a long one takes few requests.
type openObject struct {
	*object
	position int64 // of Read

	mu      sync.Mutex
	cursors []*cursor // the last is the last used
}

// A cursor is an open download. Its window is the number of bytes that it last asked for.
type cursor struct {
	download
	window int64
}

func (o *openObject) Read(p []byte) (int, error) {
	n, err := o.ReadAt(p, o.position)
	o.position += int64(n)
	return n, err
}

func (o *openObject) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset >= o.info.Size {
		return 0, io.EOF
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	c := o.cursorBefore(offset)
	if offset >= c.end {
		c.at, c.end = offset, offset
	} else if _, err := io.CopyN(io.Discard, &c.download, offset-c.at); err != nil {
		return 0, err
	}
	for {
		more, err := c.fill(p[n:])
		n += more
		if err != io.EOF || c.at == o.info.Size { //nolint:errorlint // fill gives it bare
			return n, err
		}
		c.close()
		c.window = max(min(c.window*windowGrowth, maxWindow), int64(len(p)-n))
		c.end = min(c.at+c.window, o.info.Size)
	}
}

// cursorBefore returns a cursor that is at or shortly before an offset, or else a new one.
func (o *openObject) cursorBefore(offset int64) *cursor {
	c := &cursor{download: download{object: o.object}}
	if i := slices.IndexFunc(o.cursors, func(c *cursor) bool { return c.at <= offset && offset-c.at <= maxGap }); i >= 0 {
		c = o.cursors[i]
		o.cursors = slices.Delete(o.cursors, i, i+1)
	} else if len(o.cursors) == maxCursors {
		o.cursors[0].close()
		o.cursors = slices.Delete(o.cursors, 0, 1)
	}
	o.cursors = append(o.cursors, c)
	return c
}

func (o *openObject) Close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, c := range o.cursors {
		c.close()
	}
	o.cursors = nil
	return nil
}
