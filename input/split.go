package input

import (
	"fmt"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
)

// A Split is a run of whole files, or a byte range of one big file.
type Split struct {
	Number int // consecutive within a plan
	Files  []File

	options Options
	span    *byteRange // nil for whole files
	// quota, unless it is 0, ends the split after so many bytes of records.
	quota int64
	// done are the shards that an earlier run made of its first batches.
	done []dataset.ShardRecord
}

// readNothing is the quota of a split that only keeps its number.
const readNothing = -1

// String names the split and its files for a message.
func (s Split) String() string { return fmt.Sprintf("split %d (%s)", s.Number, examples(s.Files)) }

// continues reports whether the split reads on in the file of the one before.
func (s Split) continues() bool { return s.span != nil && s.span.Start > 0 }

// IsDone reports whether all of the split is stored already.
func (s Split) IsDone() bool { return s.lastDone().Last }

// lastDone returns the position of the last batch that is stored already, which is zero if none is.
func (s Split) lastDone() document.Position {
	if len(s.done) == 0 {
		return document.Position{}
	}
	return s.done[len(s.done)-1].Last
}
