package vectors

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"
)

// A recordSplitter finds where the keys of word2vec's binary format end.
//
// A space ends a key, but gensim also writes keys that have spaces in them, and a byte
// of a value may be a space too. So each space that could end the key is given a cost,
// in bits of surprise at the record that it would make, and the cheapest is taken.
// After a wrong space the values are misaligned, and their exponents are random bytes.
type recordSplitter struct {
	width int
	// terminated means that a line break follows each record, as from the C tool. In
	// gensim's files none does, so a line break there belongs to the next key.
	terminated bool
	// valueCosts has the cost of a value for each magnitude class.
	valueCosts [magnitudeClasses]int
}

// The costs of what is unusual about a record.
const (
	spacedKeyCost = 9
	notTextCost   = 12 // of a key, or of what would be the next
	rareValueCost = 16 // the most for one value
	// wholeRecordCost is for a key so long that it could be hiding a record.
	wholeRecordCost = 24
	// badEndCost is for a record that lacks its line break, or is the last and has more after it.
	badEndCost = 48
	// safeMargin is by how much the cheapest reading must beat the next.
	safeMargin = 3
)

const (
	// maxKeyRest bounds the search for a key's end, after its first space.
	maxKeyRest = 1024
	// So many usual values in a row do not come from misaligned bytes.
	convincingValues = 12
	magnitudeClasses = 128
)

// magnitudeClass is the top seven bits of a float32's exponent.
func magnitudeClass(bits uint32) uint32 { return bits >> 24 % magnitudeClasses }

// newRecordSplitter learns from a table's first records how they end, and how large its values are.
func newRecordSplitter(sample []byte, width int, rows int64) *recordSplitter {
	s, counts := &recordSplitter{width: width}, usualMagnitudes()
	s.setValueCosts(counts)
	var records, unterminated int64
	hasBlankKey := false
	for records < min(rows, sampleLines) {
		firstSpace := bytes.IndexByte(sample, ' ')
		if firstSpace < 0 || len(sample) < s.recordSize(firstSpace) {
			break
		}
		records++
		end, certainty := s.findKeyEnd(sample, firstSpace, records == rows)
		if certainty == certain {
			for value := range slices.Chunk(s.values(sample, end), 4) {
				counts.add(binary.LittleEndian.Uint32(value))
			}
		}
		hasBlankKey = hasBlankKey || isBlank(sample[:end])
		sample = sample[s.recordSize(end):]
		// Some programs leave out the last line break. The lack of it counts only if a key may be made of line breaks.
		if !bytes.HasPrefix(sample, []byte("\n")) && (records < rows || hasBlankKey) {
			unterminated++
		}
	}
	s.terminated = unterminated <= records/8 && (rows > 1 || len(sample) > 0)
	s.setValueCosts(counts)
	return s
}

type magnitudeCounts [magnitudeClasses]float64

// occasional is the count for a magnitude that is expected now and then.
const occasional = 1.0 / 32

// usualMagnitudes returns what is expected of any table, as the counts of a small sample.
func usualMagnitudes() (counts magnitudeCounts) {
	for class := range counts {
		switch size := math.Float32frombits(uint32(class) << 24); {
		case 1e-3 < size && size < 10:
			counts[class] = 1
		case 1e-9 < size && size < 1e6:
			counts[class] = occasional
		}
	}
	return counts
}

// add counts a value, and expects an occasional one that is a little larger, or a good deal smaller.
func (c *magnitudeCounts) add(bits uint32) {
	if bits<<1 == 0 {
		return
	}
	class := int(magnitudeClass(bits))
	for near := max(class-6, 1); near <= min(class+1, magnitudeClasses-1); near++ {
		c[near] += occasional
	}
	c[class]++
}

func (s *recordSplitter) setValueCosts(counts magnitudeCounts) {
	commonest := slices.Max(counts[:])
	for class, count := range counts {
		s.valueCosts[class] = rareValueCost
		if count > 0 {
			s.valueCosts[class] = min(math.Ilogb(commonest/count), rareValueCost-1)
		}
	}
}

func (s *recordSplitter) recordSize(keyBytes int) int { return keyBytes + 1 + 4*s.width }

// lookahead is how many bytes findKeyEnd needs, unless the file ends sooner.
func (s *recordSplitter) lookahead() int { return s.recordSize(maxKeyBytes) + 2*maxKeyRest }

func (s *recordSplitter) values(record []byte, keyEnd int) []byte {
	return record[keyEnd+1 : s.recordSize(keyEnd)]
}

type certainty int

const (
	doubtful certainty = iota
	likely
	certain
)

// findKeyEnd takes the bytes from the start of a record, which must hold the values after its first space.
func (s *recordSplitter) findKeyEnd(ahead []byte, firstSpace int, isLast bool) (int, certainty) {
	if s.width >= convincingValues {
		if _, rare := s.weighValues(s.values(ahead, firstSpace)[:4*convincingValues]); rare == 0 {
			return firstSpace, certain
		}
	}
	best, bestCost, nextCost := firstSpace, math.MaxInt32, math.MaxInt32
	for end := firstSpace; end <= firstSpace+maxKeyRest && s.recordSize(end) <= len(ahead); end++ {
		if ahead[end] == 0 {
			break
		} else if ahead[end] != ' ' {
			continue
		}
		if rest := ahead[firstSpace:end]; len(rest) > 4*s.width && !isText(rest) {
			break // this is the next record's key
		}
		cost, _ := s.weighValues(s.values(ahead, end))
		cost += s.keyCost(ahead[:end], firstSpace) + s.endCost(ahead[s.recordSize(end):], isLast)
		if cost < bestCost {
			best, bestCost, nextCost = end, cost, bestCost
		} else {
			nextCost = min(nextCost, cost)
		}
	}
	switch margin := nextCost - bestCost; {
	case margin < safeMargin:
		return best, doubtful
	case margin < rareValueCost:
		return best, likely
	default:
		return best, certain
	}
}

// weighValues returns the cost of some values, and how many are of a magnitude that is not expected at all.
func (s *recordSplitter) weighValues(values []byte) (cost, rare int) {
	for ; len(values) > 0; values = values[4:] {
		bits := binary.LittleEndian.Uint32(values)
		if bits<<1 == 0 {
			continue // zero, of either sign
		}
		valueCost := s.valueCosts[magnitudeClass(bits)]
		cost += valueCost
		if valueCost == rareValueCost {
			rare++
		}
	}
	return cost, rare
}

func (s *recordSplitter) keyCost(key []byte, firstSpace int) (cost int) {
	rest := key[firstSpace:]
	// A word is expected to end at its first space. A key that is blank so far is expected to go on.
	if goesOn := len(rest) > 0; goesOn != isBlank(key[:firstSpace]) {
		cost += spacedKeyCost
	}
	if !isText(rest) {
		cost += notTextCost
	}
	if len(rest) > 4*s.width {
		cost += wholeRecordCost
	}
	return cost
}

// endCost judges what would follow a record.
func (s *recordSplitter) endCost(after []byte, isLast bool) int {
	after = after[:min(len(after), maxKeyRest)]
	nextWord, _, found := bytes.Cut(after, []byte(" "))
	switch {
	case s.terminated && len(after) > 0 && after[0] != '\n', isLast && len(bytes.TrimLeft(after, "\n")) > 0:
		return badEndCost
	case !s.terminated && found && !isText(nextWord):
		return notTextCost
	default:
		return 0
	}
}

func isControl(b byte) bool { return b < ' ' && (b < '\t' || b > '\r') }

func isText(text []byte) bool { return utf8.Valid(text) && !slices.ContainsFunc(text, isControl) }

func isBlank(text []byte) bool { return len(trimLine(text)) == 0 }
