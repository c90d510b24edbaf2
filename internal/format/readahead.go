package format

import (
	"bytes"
	"io"
	"sync"
)

// A readAhead serves small reads that follow each other from one large one.
type readAhead struct {
	file *io.SectionReader

	mu     sync.Mutex
	start  int64
	buffer []byte
}

func (r *readAhead) ReadAt(p []byte, offset int64) (int, error) {
	const aheadBytes = 1 << 20
	if len(p) >= aheadBytes || offset >= r.file.Size() {
		return r.file.ReadAt(p, offset)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if offset < r.start || offset+int64(len(p)) > r.start+int64(len(r.buffer)) {
		buffer := make([]byte, min(aheadBytes, r.file.Size()-offset))
		if _, err := io.ReadFull(io.NewSectionReader(r.file, offset, aheadBytes), buffer); err != nil {
			return 0, err
		}
		r.start, r.buffer = offset, buffer
	}
	return bytes.NewReader(r.buffer).ReadAt(p, offset-r.start)
}
