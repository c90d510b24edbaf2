package huffman

import (
	"encoding/binary"
)

const (
	// repeatMark is no byte of UTF-8. In metadata and extras it is followed by a number:
	// 0 if it stands for itself, and else the length of a repeat, less minRepeat-1, and then its distance less 1.
	repeatMark = 0xFF
	// minRepeat is where a repeat starts to cost less than its bytes.
	minRepeat = 12
	// maxRepeat bounds how much a few bits can unpack to.
	maxRepeat = 1 << 10

	repeatHashBits = 12
)

// A repeat is bytes that also occur a distance earlier.
type repeat struct{ length, distance int }

// A repeatFinder parses metadata and extras, which within a document often say the same many times.
type repeatFinder struct {
	history []byte
	last    [1 << repeatHashBits]int32 // by hash: where in history eight bytes were last seen, plus 1
	used    []uint16
}

// each calls use for each of a text's bytes and repeats, and for its end, with the byte before. Repeats may reach back into the id.
func (f *repeatFinder) each(id, text string, use func(context, symbol uint32, r repeat)) {
	for _, slot := range f.used {
		f.last[slot] = 0
	}
	f.history = append(append(f.history[:0], id...), text...)
	f.used = f.used[:0]
	context, next := uint32(endOfBytes), len(id)
	for at := 0; next < len(f.history); at++ {
		from := f.remember(at)
		if at < next {
			continue
		}
		length := 0
		for from >= 0 && length < min(len(f.history)-at, maxRepeat) && f.history[from+length] == f.history[at+length] {
			length++
		}
		if length < minRepeat {
			length = 1
			use(context, uint32(f.history[at]), repeat{})
		} else {
			use(context, repeatMark, repeat{length, at - from})
		}
		next = at + length
		context = uint32(f.history[next-1])
	}
	use(context, endOfBytes, repeat{})
}

// remember notes a place, and returns the last that had the same hash, or -1.
func (f *repeatFinder) remember(at int) int {
	if at+8 > len(f.history) {
		return -1
	}
	slot := uint16(binary.LittleEndian.Uint64(f.history[at:]) * 0x9E3779B97F4A7C15 >> (64 - repeatHashBits))
	from := int(f.last[slot]) - 1
	f.last[slot] = int32(at + 1)
	if from < 0 {
		f.used = append(f.used, slot)
	}
	return from
}

func (f *repeatFinder) count(t *tally, id, text string) {
	f.each(id, text, func(context, symbol uint32, _ repeat) { t.add(context, symbol, 1) })
}

func (f *repeatFinder) write(w *bitWriter, model *modelEncoder, id, text string) {
	f.each(id, text, func(context, symbol uint32, r repeat) {
		model.write(w, context, symbol)
		switch {
		case r.length > 0:
			w.writeNumber(r.length - minRepeat + 1)
			w.writeNumber(r.distance - 1)
		case symbol == repeatMark:
			w.writeNumber(0)
		}
	})
}

// readRepeats appends to the id what [repeatFinder.write] wrote.
func readRepeats(history []byte, r *bitReader, model *modelDecoder) (_ []byte, ok bool) {
	for symbol := model.read(r, endOfBytes); symbol != endOfBytes; symbol = model.read(r, uint32(history[len(history)-1])) {
		if r.left() < 0 || len(history) > maxDocumentBytes {
			return history, false
		}
		extra := 0
		if symbol == repeatMark {
			extra = r.readNumber()
		}
		if extra == 0 {
			history = append(history, byte(symbol))
			continue
		}
		distance := r.readNumber() + 1
		if extra > maxRepeat-minRepeat+1 || distance > len(history) {
			return history, false
		}
		for range extra + minRepeat - 1 {
			history = append(history, history[len(history)-distance])
		}
	}
	return history, true
}
