package document

import (
	"cmp"
	"fmt"
)

// A Position is the place of a batch in a job's input. It is how a job proves
// that it has lost nothing. The zero value is no position.
type Position struct {
	Split    int  // from 0
	Sequence int  // within the split, from 1
	Last     bool // the split has no more batches
	// Before and After are 0 unless the batch is a [Part]. The parts of one batch have its sequence, and
	// share a range of numbers between them. These say how much of that range lies before and after this part.
	Before, After uint64
}

// wholeRange is the size of the range that the parts of a batch share. A part can be divided again, and
// takes a share in proportion to its documents, so every document keeps a range of its own.
const wholeRange = 1 << 63

// String gives the fields in order, and Before and After only for a part.
func (p Position) String() string {
	if p.Before == 0 && p.After == 0 {
		return fmt.Sprintf("{%d %d %t}", p.Split, p.Sequence, p.Last)
	}
	return fmt.Sprintf("{%d %d %t %d %d}", p.Split, p.Sequence, p.Last, p.Before, p.After)
}

// Compare orders two positions by where they start in the input.
func (p Position) Compare(other Position) int {
	return cmp.Or(cmp.Compare(p.Split, other.Split), cmp.Compare(p.Sequence, other.Sequence), cmp.Compare(p.Before, other.Before))
}

// Start returns the position without what it says of its end, which is the form that [Position.Next] gives.
func (p Position) Start() Position {
	return Position{Split: p.Split, Sequence: p.Sequence, Before: p.Before}
}

// Next returns where the batch after this one starts.
func (p Position) Next() Position {
	switch {
	case p.Last:
		return Position{Split: p.Split + 1, Sequence: 1}
	case p.After > 0:
		return Position{Split: p.Split, Sequence: p.Sequence, Before: wholeRange - p.After}
	default:
		return Position{Split: p.Split, Sequence: p.Sequence + 1}
	}
}

// Part returns the position of a part of the batch that is at p.
func (p Position) Part(part Part) Position {
	perDocument := (wholeRange - p.Before - p.After) / uint64(max(part.Of, 1))
	if part.End < part.Of {
		p.After = wholeRange - p.Before - uint64(part.End)*perDocument
		p.Last = false
	}
	p.Before += uint64(part.Start) * perDocument
	return p
}
