package huffman

import (
	"encoding/binary"
	"unicode/utf8"
)

const (
	// repeatMark is no byte of UTF-8. Where bytes may repeat, it is followed by a number:
	// 0 if it stands for itself, and else the length of a repeat, less the shortest and plus 1, and then its distance less 1.
	repeatMark = 0xFF
	// maxRepeat bounds how much a few bits can unpack to.
	maxRepeat = 1 << 10

	repeatHashBits = 12
)

// A repeatCoding writes strings of bytes in which a part may repeat what came before.
type repeatCoding struct {
	shortest int // where a repeat starts to cost less than its bytes
	// A character costs about the same in any script, so a repeat of fewer than these is not used.
	characters int
	hashed     int // the bytes by which an earlier place is found
}

// Metadata and extras often say the same many times within a document, and may repeat its id.
// The words that version 2 spells may repeat those that the document has spelled before.
var metaRepeats, spellingRepeats = repeatCoding{12, 0, 8}, repeatCoding{7, 7, 6}

// A repeat is bytes that also occur a distance earlier.
type repeat struct{ length, distance int }

// A repeatFinder parses strings, each of which may repeat those since the last start.
type repeatFinder struct {
	repeatCoding
	history    []byte
	remembered int                        // the places in history that have been hashed
	last       [1 << repeatHashBits]int32 // by hash: where in history it was last seen, plus 1
	used       []uint16
}

func (f *repeatFinder) start(history string) *repeatFinder {
	for _, slot := range f.used {
		f.last[slot] = 0
	}
	f.history, f.remembered, f.used = append(f.history[:0], history...), 0, f.used[:0]
	return f
}

// each calls use for each of a text's bytes and repeats, and for its end, with the byte before.
func (f *repeatFinder) each(text string, use func(context, symbol uint32, r repeat)) {
	context, next := uint32(endOfBytes), len(f.history)
	f.history = append(append(f.history, text...), 0, 0, 0, 0, 0, 0, 0, 0)[:next+len(text)] // so that any place can be loaded
	for next < len(f.history) {
		from, length := -1, 0
		for next+f.hashed <= len(f.history) && f.remembered <= next {
			from = f.remember()
		}
		for from >= 0 && length < min(len(f.history)-next, maxRepeat) && f.history[from+length] == f.history[next+length] {
			length++
		}
		if length < f.shortest || f.characters > 0 && utf8.RuneCount(f.history[next:next+length]) < f.characters {
			length = 1
			use(context, uint32(f.history[next]), repeat{})
		} else {
			use(context, repeatMark, repeat{length, next - from})
		}
		next += length
		context = uint32(f.history[next-1])
	}
	use(context, endOfBytes, repeat{})
}

// remember notes the next place, and returns the last that had the same hash, or -1.
func (f *repeatFinder) remember() int {
	at := f.remembered
	slot := uint16(binary.LittleEndian.Uint64(f.history[at:at+8]) << (64 - 8*f.hashed) * 0x9E3779B97F4A7C15 >> (64 - repeatHashBits))
	from := int(f.last[slot]) - 1
	f.remembered++
	f.last[slot] = int32(at + 1)
	if from < 0 {
		f.used = append(f.used, slot)
	}
	return from
}

func (f *repeatFinder) count(t *byteCounts, text string) {
	f.each(text, func(context, symbol uint32, _ repeat) { t.add(context, symbol) })
}

func (f *repeatFinder) write(w *bitWriter, model *modelEncoder, text string) {
	f.each(text, func(context, symbol uint32, r repeat) {
		model.write(w, context, symbol)
		switch {
		case r.length > 0:
			w.writeNumber(r.length - f.shortest + 1)
			w.writeNumber(r.distance - 1)
		case symbol == repeatMark:
			w.writeNumber(0)
		}
	})
}

// read appends to the history what [repeatFinder.write] wrote. It fails once that has more than limit bytes.
func (c repeatCoding) read(history []byte, r *bitReader, model *modelDecoder, limit int) (_ []byte, ok bool) {
	for symbol := uint32(endOfBytes); ; symbol = uint32(history[len(history)-1]) {
		if history, symbol = model.readPlainBytes(history, r, symbol); symbol == endOfBytes {
			return history, len(history) <= limit
		}
		if r.left() < 0 || len(history) > limit {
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
		if extra > maxRepeat-c.shortest+1 || distance > len(history) {
			return history, false
		}
		for range extra + c.shortest - 1 {
			history = append(history, history[len(history)-distance])
		}
	}
}
