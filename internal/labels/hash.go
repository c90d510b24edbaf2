package labels

import (
	"hash/crc32"
	"slices"

	"github.com/corpuspack/corpuspack/document"
)

// Hash sums up a document's top categories, and the labels and texts of its entities and waiting spans, in any order. It is 0 if there are none.
// Offsets do not count, so a near copy with the same annotations has the same hash. It is stored with signatures, and never changes.
func Hash(doc document.Doc) (sum uint32) {
	batch, index := doc.Batch()
	if len(batch.Labels()) == 0 && batch.Tokens() == nil {
		return 0
	}
	found, _ := Of(doc) // annotations that cannot be read fail the job when they are written
	if waiting := batch.Labels(); len(waiting) > 0 {
		own := waiting[index]
		if len(own.Cats) > 0 {
			found.Cats = own.Cats
		}
		if len(own.Entities) > 0 {
			found.Entities = own.Entities
		}
		found.Entities = slices.Concat(found.Entities, own.Spans)
	}
	for _, label := range Top(found.Cats) {
		sum += crc32.ChecksumIEEE([]byte(label))
	}
	if len(found.Entities) == 0 {
		return sum
	}
	text := []rune(doc.Text())
	for _, e := range found.Entities {
		end := min(max(e.End, 0), len(text)) // the spans have not been checked yet
		sum += crc32.ChecksumIEEE([]byte(e.Label + "\x00" + string(text[min(max(e.Start, 0), end):end])))
	}
	return sum
}
