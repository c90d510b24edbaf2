package record

import (
	"bytes"
	"io"
	"slices"
	"strconv"
	"testing"
)

func TestABufferGivesBackItsCompressedSteps(t *testing.T) {
	var want []byte
	for i := int64(0); len(want) < (plainSteps+3)*stepBytes; i++ {
		want = append(strconv.AppendInt(want, i, 10), " is the number of this line\n"...)
	}
	b := Buffer{Limit: len(want)}
	for piece := range slices.Chunk(want, 100_000) {
		b.Add(piece)
	}
	if len(b.full) <= plainSteps || len(b.full[plainSteps]) > stepBytes/2 {
		t.Errorf("none of %d steps is compressed", len(b.full))
	}
	if got, err := io.ReadAll(b.Reader()); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the reader gives %d other bytes, and %v", len(got), err)
	}
	if !bytes.Equal(b.Bytes(), want) {
		t.Error("the bytes differ")
	}
}
