package vectors

import (
	"bufio"
	"bytes"
	"fmt"

	"github.com/corpuspack/corpuspack/internal/view"
)

// readWord2VecBinary reads records of a key, a space and the values. A [recordSplitter] says where each key ends.
func (l *loader) readWord2VecBinary(in *bufio.Reader) error {
	vector := make([]float32, l.table.matrix.width)
	ahead, readErr := in.Peek(in.Size())
	splitter := newRecordSplitter(ahead, len(vector), l.promised)
	for l.seen < l.promised {
		if len(ahead) < splitter.lookahead() && readErr == nil {
			_, _ = in.Discard(in.Buffered() - len(ahead)) // they are in the buffer
			ahead, readErr = in.Peek(in.Size())
		}
		if splitter.terminated && l.seen > 0 {
			ahead = bytes.TrimPrefix(ahead, []byte("\n"))
		}
		word, _, found := bytes.Cut(ahead, []byte(" "))
		// Under too small a width, the second key starts with the first row's last values and its line ending.
		hasValues := bytes.IndexByte(word, 0) >= 0 || l.seen == 1 && bytes.IndexByte(word, '\n') > 0 && !isText(word)
		if hasValues || len(word) > maxKeyBytes {
			return fmt.Errorf("row %d: there is no word where one should start; the header's width of %d is wrong, a key has a NUL or is over %d bytes long, or the file is damaged", l.seen+1, len(vector), maxKeyBytes)
		}
		if !found || len(ahead) < splitter.recordSize(len(word)) {
			return l.errCut(readErr)
		}
		end, certainty := splitter.findKeyEnd(ahead, len(word), l.seen+1 == l.promised)
		if certainty == doubtful {
			return fmt.Errorf("row %d: the key %.60q seems to go on after a space, and the binary format does not mark where it ends; save the table as text, or with _ for the spaces in its keys", l.seen+1, word)
		}
		key := view.String(ahead[:end])
		if end > len(word) || bytes.HasPrefix(word, []byte("\n")) {
			l.table.origin.Spaced.add(l.seen+1, key)
		}
		copy(view.Bytes(vector), ahead[end+1:])
		if err := l.add(key, vector); err != nil {
			return err
		}
		ahead = ahead[splitter.recordSize(end):]
	}
	for len(bytes.TrimLeft(ahead, "\n")) == 0 {
		if isEnd(readErr) {
			return nil
		} else if readErr != nil {
			return readErr
		}
		_, _ = in.Discard(in.Buffered())
		ahead, readErr = in.Peek(in.Size())
	}
	return l.errSurplus()
}
