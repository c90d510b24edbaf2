package transforms

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
)

// mergeSkips merges more skips, which are of the batch's documents, with those in its account, in input order. A file
// that has given the batch no document has no known place, so its skips come as early as they can.
func mergeSkips(batch *document.Batch, more []document.Skip) (merged []document.Skip) {
	earlier := batch.Account.Skips
	if len(more) == 0 {
		return earlier
	}
	fileOrder := map[string]int{} // from 1
	for doc := range batch.Docs() {
		if file := doc.Origin().File; fileOrder[file] == 0 {
			fileOrder[file] = len(fileOrder) + 1
		}
	}
	for len(earlier) > 0 && len(more) > 0 {
		a, b := earlier[0], more[0]
		isFirst := fileOrder[a.File] < fileOrder[b.File]
		if a.File == b.File {
			isFirst = !a.RestOfFile && cmp.Or(a.Record, a.Line) <= cmp.Or(b.Record, b.Line)
		}
		if isFirst {
			merged, earlier = append(merged, a), earlier[1:]
		} else {
			merged, more = append(merged, b), more[1:]
		}
	}
	return slices.Concat(merged, earlier, more)
}

// recordSkip returns a skip that names the record that a document was read from. A document from a shard has no line,
// and is named by its id.
func recordSkip(doc document.Doc, cause string) document.Skip {
	at := doc.Origin()
	skip := document.Skip{File: at.File, Line: at.Line, Record: at.Record, Byte: at.Byte, Cause: cause}
	if at.Line == 0 && at.Record == 0 {
		skip.ID = strings.Clone(doc.ID())
	}
	return skip
}

// recordError is [recordSkip] for a job that fails.
func recordError(doc document.Doc, cause error) error {
	at := doc.Origin()
	if at.Line == 0 && at.Record == 0 {
		cause = fmt.Errorf("document %q: %w", doc.ID(), cause)
	}
	if at.Path == "" {
		return cause
	}
	return &input.Error{Path: at.Path, Line: at.Line, Record: at.Record, Byte: at.Byte, Err: cause}
}

// errorAt returns the error for the record, or the stored document, that some labels are from.
func errorAt(from document.Labels, cause error) *input.Error {
	at := from.Place
	if at.ID != "" {
		cause = fmt.Errorf("document %q: %w", at.ID, cause)
	}
	return &input.Error{Path: from.Path, Line: at.Line, Record: at.Record, Byte: at.Byte, Err: cause}
}
