package document

import (
	"encoding/binary"
	"encoding/hex"

	"github.com/corpuspack/corpuspack/vocab"
)

// An Origin is where a document was read. A step names it when it finds that the record is bad.
type Origin struct {
	// Path is as an error gives it, and File as ids do. Both are empty if the origin is not known.
	Path, File string
	// These are as in a [Skip]. A document from a shard has none of them.
	Line, Record, Byte int64
}

// WithOrigins returns a batch of the same documents that has these origins, one for each.
// It keeps the slice, which must not be changed.
func (b *Batch) WithOrigins(origins []Origin) *Batch {
	placed := *b
	placed.origins = origins
	return &placed
}

// Origin returns where the document was read.
func (d Doc) Origin() Origin {
	if d.index < len(d.batch.origins) {
		return d.batch.origins[d.index]
	}
	return Origin{}
}

// TextHash identifies the text that the document had when it was read. Ids need not be unique,
// so this is what finds a dropped document in the input again.
func (d Doc) TextHash() string {
	var hash [8]byte
	binary.BigEndian.PutUint64(hash[:], d.textHash())
	return hex.EncodeToString(hash[:])
}

func (d Doc) textHash() uint64 {
	if d.index < len(d.batch.hashesAsRead) {
		return d.batch.hashesAsRead[d.index]
	}
	return vocab.ID(d.Text())
}
