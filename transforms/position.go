package transforms

import (
	"errors"
	"fmt"
	"math"

	"github.com/corpuspack/corpuspack/document"
)

// afterInput is the position for a failure that belongs to no batch. It sorts last, since a fault in the input is more
// likely the real cause.
var afterInput = document.Position{Split: math.MaxInt}

func precedes(a, b document.Position) bool { return a.Compare(b) < 0 }

func errMissing(split string, sequence int) error {
	return fmt.Errorf("%s is incomplete: batch %d never reached a shard; a step must emit every batch, even an emptied one, as Filter does", split, sequence)
}

func errSurplus(at document.Position) error {
	return fmt.Errorf("split %d: batch %d was written twice in different ways, or is not in the plan; write one Read's batches to a folder, each once", at.Split, at.Sequence)
}

var errNoPosition = errors.New("a batch has no position, so its documents have no place in a shard; write only batches that come from Read or Arrange, and keep their positions")

// checkConsecutive fails unless the positions are those of every batch of some consecutive splits, in order.
func checkConsecutive(positions []document.Position) error {
	due := document.Position{Split: positions[0].Split, Sequence: 1}
	for _, at := range positions {
		switch {
		case at.Sequence < 1:
			return errNoPosition
		case precedes(at, due):
			return errSurplus(at)
		case precedes(due, at):
			return errMissing(fmt.Sprint("split ", due.Split), due.Sequence)
		}
		due = at.Next()
	}
	if !positions[len(positions)-1].Last {
		return errMissing(fmt.Sprint("split ", due.Split), due.Sequence)
	}
	return nil
}
