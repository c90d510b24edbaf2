package vectors

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/corpuspack/corpuspack/internal/view"
)

const (
	chunkBytes = 256 << 10
	// maxLineBytes is ten times what the widest row needs.
	maxLineBytes = 4 << 20
	// Reading and entering the keys take about a tenth of the work, so more parsers would wait.
	maxParsers = 8
)

// A chunk is whole lines, parsed by a goroutine of its own. Its buffers are reused.
type chunk struct {
	text    []byte
	readErr error // what ended the input after this text
	done    chan struct{}

	keys   [][]byte
	values []float32
	lines  int64 // that were read without a fault
	fault  error // of the line after those
}

func (c *chunk) parse(syntax *rowSyntax) {
	defer close(c.done)
	c.keys = c.keys[:0]
	c.values = c.values[:0]
	c.lines = 0
	c.fault = nil
	rowEnd, lineEnd := 0, 0 // in the text
	for line := range bytes.Lines(c.text) {
		lineStart := lineEnd
		lineEnd += len(line)
		line = trimLine(line)
		if len(line) > 0 {
			start := len(c.values)
			c.values = slices.Grow(c.values, syntax.width)[:start+syntax.width]
			var key []byte
			if key, c.fault = syntax.parse(line, c.values[start:]); c.fault != nil {
				return
			}
			if isBlank(key) {
				// A key such as "\n" is written as a blank line, and a row that starts with a separator.
				key = c.text[rowEnd : lineStart+len(key)]
			}
			c.keys = append(c.keys, key)
			rowEnd = lineEnd
		}
		c.lines++
	}
}

var errLongLine = fmt.Errorf("the line is over %d MB long, so this is not a table of text with LF or CRLF line endings", maxLineBytes>>20)

// fill reads whole lines into the chunk. It is given the start of a line that the last chunk left over, and returns its own leftover.
func (c *chunk) fill(in io.Reader, started []byte) (left []byte) {
	c.text = append(c.text[:0], started...)
	c.done = make(chan struct{})
	for c.readErr == nil {
		start := len(c.text)
		c.text = slices.Grow(c.text, chunkBytes)
		n, err := io.ReadFull(in, c.text[start:start+chunkBytes])
		c.text, c.readErr = c.text[:start+n], err
		end := bytes.LastIndexByte(c.text, '\n') + 1
		switch {
		case isEnd(err):
			return nil
		case end > 0 || err != nil:
			if filled := len(trimLine(c.text[:end])); filled > 0 {
				end = filled + bytes.IndexByte(c.text[filled:], '\n') + 1 // blank lines may belong to the next key
			}
			left = append(started[:0], c.text[end:]...)
			c.text = c.text[:end]
			return left
		case len(c.text) > maxLineBytes:
			c.text, c.readErr = nil, errLongLine
		}
	}
	return nil
}

// readRows parses chunks in parallel, and takes their rows in order.
func (l *loader) readRows(in io.Reader, syntax *rowSyntax, linesBefore int64) error {
	var pending []*chunk
	var started []byte
	for ended := false; !ended || len(pending) > 0; {
		c := new(chunk)
		if ended || len(pending) > min(runtime.GOMAXPROCS(0), maxParsers)+1 {
			c, pending = pending[0], pending[1:]
			<-c.done
			if err := l.take(c, linesBefore); err != nil {
				return err
			}
			linesBefore += c.lines
		}
		if !ended {
			started = c.fill(in, started)
			ended = c.readErr != nil
			pending = append(pending, c)
			go c.parse(syntax)
		}
	}
	return nil
}

// take adds a parsed chunk's rows to the table.
func (l *loader) take(c *chunk, linesBefore int64) error {
	width := l.table.matrix.width
	for i, key := range c.keys {
		if bytes.IndexByte(key, '\n') >= 0 || bytes.HasSuffix(key, []byte(" ")) && !isBlank(key) {
			l.table.origin.Spaced.add(l.seen+1, view.String(key))
		}
		if err := l.add(view.String(key), c.values[i*width:][:width]); err != nil {
			return err
		}
	}
	switch {
	case c.fault != nil:
		return l.errInChunk(c, linesBefore+c.lines+1)
	case c.readErr != nil && !isEnd(c.readErr):
		return fmt.Errorf("row %d: %w", l.seen+1, c.readErr)
	}
	l.table.origin.Unterminated = len(c.text) > 0 && !bytes.ContainsAny(c.text[len(c.text)-1:], " \t\r\n")
	return nil
}

// errInChunk returns the error for a chunk's fault. If the file's last row has too few fields, it is reported as cut short.
func (l *loader) errInChunk(c *chunk, line int64) error {
	lines := bytes.Split(trimLine(c.text), []byte("\n"))
	isLast := isEnd(c.readErr) && c.lines == int64(len(lines)-1)
	isShort := isLast && l.Delimiter == 0 && len(bytes.Fields(lines[c.lines])) <= l.table.matrix.width
	switch {
	case isShort && l.seen > 0 && l.seen != l.promised:
		return l.errCut(nil)
	case l.seen == 0 && l.promised >= 0:
		return fmt.Errorf("row 1 (line %d), under a header that promises %d rows of %d values: %w", line, l.promised, l.table.matrix.width, c.fault)
	default:
		return fmt.Errorf("row %d (line %d): %w", l.seen+1, line, c.fault)
	}
}
