package vectors

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/corpuspack/corpuspack/internal/view"
)

// A vecBinRecord starts each row of a vec.bin file. The word and the values follow.
type vecBinRecord struct{ WordBytes, Width uint32 }

// isVecBin looks for two small numbers, whose high bytes no text has.
func isVecBin(head []byte) bool {
	var first vecBinRecord
	_, err := binary.Decode(head, binary.LittleEndian, &first)
	return err == nil && first.WordBytes <= maxKeyBytes && first.Width > 0 && first.Width <= math.MaxUint16
}

func (l *loader) readVecBin(in io.Reader) error {
	var word []byte
	var vector []float32
	for record := make([]vecBinRecord, 1); ; {
		if n, err := io.ReadFull(in, view.Bytes(record)); n == 0 && isEnd(err) {
			return nil
		} else if err != nil {
			return l.errCut(err)
		}
		if l.table == nil {
			if err := l.begin(VecBin, int(record[0].Width)); err != nil {
				return fmt.Errorf("row 1: %w", err)
			}
			vector = make([]float32, record[0].Width)
		}
		if int(record[0].Width) != len(vector) || record[0].WordBytes > maxKeyBytes {
			return fmt.Errorf("row %d: it claims a word of %d bytes and %d values, and the table's width is %d; the file is damaged, so %s",
				l.seen+1, record[0].WordBytes, record[0].Width, len(vector), downloadAgain)
		}
		word = slices.Grow(word[:0], int(record[0].WordBytes))[:record[0].WordBytes]
		for _, part := range [][]byte{word, view.Bytes(vector)} {
			if _, err := io.ReadFull(in, part); err != nil {
				return l.errCut(err)
			}
		}
		if err := l.add(view.String(word), vector); err != nil {
			return err
		}
	}
}
