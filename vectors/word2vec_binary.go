package vectors

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/internal/view"
)

func (l *loader) readWord2VecBinary(in *bufio.Reader) error {
	vector := make([]float32, l.table.matrix.width)
	var key []byte
	ordinary := true // so far
	for l.seen < l.promised {
		field, err := in.ReadSlice(' ')
		if errors.Is(err, bufio.ErrBufferFull) || bytes.IndexByte(field, 0) >= 0 || l.seen == 1 && bytes.IndexByte(field, '\n') > 0 {
			return fmt.Errorf("row %d: there is no word where one should start; the header's width of %d is wrong, or the file is damaged", l.seen+1, len(vector))
		} else if err != nil {
			return l.errCut(err)
		}
		key = append(key[:0], bytes.TrimLeft(field, "\n")...) // the C tool ends each record with one
		if ordinary {
			key = readRestOfKey(key, in, len(vector))
		}
		if _, err := io.ReadFull(in, view.Bytes(vector)); err != nil {
			return l.errCut(err)
		}
		ordinary = ordinary && (l.seen >= sampleLines || isOrdinary(view.Bytes(vector)))
		if err := l.add(view.String(key[:len(key)-1]), vector); err != nil {
			return err
		}
	}
	for {
		switch b, err := in.ReadByte(); {
		case isEnd(err):
			return nil
		case err != nil:
			return err
		case b != '\n':
			return l.errSurplus()
		}
	}
}

// readRestOfKey reads on if a key has spaces, which the format cannot mark. Their
// sign is that the values are absurd here, and ordinary after a little more text.
func readRestOfKey(key []byte, in *bufio.Reader, width int) []byte {
	const mostText, narrow = 200, 8
	leastText := 1
	if width < narrow {
		leastText = 4 // so few values can look ordinary by chance
	}
	ahead, _ := in.Peek(mostText + 4*width)
	for end, b := range ahead[:max(len(ahead)-4*width, 0)] {
		if b < ' ' {
			break
		}
		if b == ' ' && end >= leastText && utf8.Valid(ahead[:end]) && isOrdinary(ahead[end+1:][:4*width]) && !isOrdinary(ahead[:4*width]) {
			key = append(key, ahead[:end+1]...)
			_, _ = in.Discard(end + 1) // they are in the buffer
			break
		}
	}
	return key
}

func isOrdinary(values []byte) bool {
	for value := range slices.Chunk(values, 4) {
		if size := math.Abs(float64(math.Float32frombits(binary.LittleEndian.Uint32(value)))); size != 0 && !(1e-12 < size && size < 1e4) {
			return false
		}
	}
	return true
}
