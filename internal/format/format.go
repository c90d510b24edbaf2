// Package format says how batches become shards, and how shards are read.
//
// A format is one file of this package, which implements [Format], and one line in [All].
// Writing, resuming, merging, reading and verifying know a format only through that list.
package format

import (
	"context"
	"io"
	"iter"

	"github.com/corpuspack/corpuspack/document"
)

// A Format encodes batches as files, joins such files, and opens them. Its methods may be called on
// several goroutines at once, and its values must be comparable. The bytes that it makes must depend only on the arguments.
type Format interface {
	Info() Info
	// Encode makes a piece of one batch, which may have no documents.
	Encode(*document.Batch, EncodeOptions) (Piece, error)
	// Join makes one piece of one or more, in order. Those that have documents have the same columns.
	Join([]Piece) (Piece, error)
	// Parse turns a file's bytes back into a piece. It may keep the bytes.
	Parse(file []byte) (Piece, error)
	// Open reads as little of a shard as it can. The caller adds the path to any error.
	Open(context.Context, File) (Reader, error)
}

// Info is what a format declares.
type Info struct {
	Name      string // as --format and a manifest give it
	Extension string // in lower case, with its dot; it may have two parts
	// Capacity is the most that one file can hold, as [Part.Usage] counts it.
	Capacity int64
	// NeedsTokens means that every shard has tokens. Otherwise a shard has them only on request.
	NeedsTokens bool
	// NeedsCodebook means that the folder must have its [Codebook] before any batch is encoded.
	NeedsCodebook bool
	// HasLabelColumns means that the kinds of label in a folder have to be known before any batch is encoded.
	HasLabelColumns bool
	// Standalone means that any file with the extension is a shard. Otherwise only a manifest makes it one.
	Standalone bool
	// Magic starts every file of a standalone format, and identifies one of any name. It may be empty.
	Magic string
}

// EncodeOptions say how to encode a batch.
type EncodeOptions struct {
	// Tokens means that the batch has tokens, and that all its columns are to be stored.
	// If it is false the batch may still have tokens, and only its records and labels are stored.
	Tokens bool
	// Labels are the kinds that get columns, if the format has those. A document with another kind is an error.
	Labels   document.LabelKinds
	Codebook *Codebook // nil unless the format needs one
}

// A Part is some documents that are to go into a file.
type Part interface {
	// Usage returns how much the part takes of a file's [Info].Capacity.
	Usage() int64
}

// A Piece is some documents in memory, which it writes as a whole file of their format. It never changes.
type Piece interface {
	Part
	io.WriterTo
	// Size returns the bytes of memory that the piece holds.
	Size() int64
	// Checksum tells pieces of different content apart.
	Checksum() uint32
}

// A File is a shard that is to be opened.
type File struct {
	*io.SectionReader
	Path string
	Name string // from which documents without an id derive one
	// Data is the whole file if that has been downloaded, and otherwise nil.
	Data []byte
	// AtRandom means that single documents will be asked for.
	AtRandom bool
}

// A Reader is an open shard. What it returns shares no memory with the file. If it is an [io.Closer], it is closed after use.
type Reader interface {
	// Header describes the shard. It reads as little as it can.
	Header() (Header, error)
	// Batches yields the documents in order. An error ends the sequence.
	Batches() iter.Seq2[*document.Batch, error]
	// Verify checks whatever Batches does not. In a [RandomReader] it decodes every document, and checks the index and the counts.
	Verify() error
}

// A RandomReader is a [Reader] with an index. For any other, package dataset builds one in a temporary file.
type RandomReader interface {
	Reader
	Counts() Counts
	// Get returns document n, counted from 0.
	Get(n int, detail document.Detail) (document.Doc, error)
	// Find returns the numbers, in order, of the documents that have an id, and rarely of others.
	Find(id string) ([]int, error)
}

// A PartReader is a [Reader] that can be read on several cores, and faster if less is needed.
type PartReader interface {
	// Parts are consecutive, and may be read at the same time. Their batches may end elsewhere than those of [Reader.Batches].
	Parts(document.Detail) []iter.Seq2[*document.Batch, error]
	// RecordParts are like Parts, and yield records that are each valid until the next.
	RecordParts() []iter.Seq2[document.Record, error]
}

// A Skimmer is a [Reader] that has no parts, but is faster if less is needed.
type Skimmer interface {
	// Skim is like [Reader.Batches], though its batches may end elsewhere.
	Skim(document.Detail) iter.Seq2[*document.Batch, error]
}

// Skim reads a shard from start to end. The batches have at least the detail that is asked for.
func Skim(r Reader, detail document.Detail) iter.Seq2[*document.Batch, error] {
	if skimmer, ok := r.(Skimmer); ok {
		return skimmer.Skim(detail)
	}
	return r.Batches()
}

// A Header is what the start of a shard says of it.
type Header struct {
	// Tokenized means that the batches have tokens, with the columns Attrs.
	Tokenized bool
	Attrs     document.AttrSet
	// Labels are the kinds that have columns, if the format has those.
	Labels document.LabelKinds
	// Unread are the columns that are stored and not read, since spaCy works them out from the text.
	Unread []document.Attr
	// Tokens is their number. A format that is not standalone may leave it to the manifest.
	Tokens int64
	// Joinable means that a merge can take the file as it is, without encoding its documents again.
	Joinable bool
	Codebook *Codebook // nil unless the format needs one
}

// Counts say how much some documents hold.
type Counts struct {
	Documents, Tokens, TextBytes int64
}

// Count returns the counts of a batch.
func Count(batch *document.Batch) Counts {
	c := Counts{Documents: int64(batch.Len()), TextBytes: int64(batch.TextBytes())}
	if tokens := batch.Tokens(); tokens != nil {
		c.Tokens = int64(len(tokens.Words))
	}
	return c
}

// Add adds other counts to these.
func (c *Counts) Add(other Counts) {
	c.Documents += other.Documents
	c.Tokens += other.Tokens
	c.TextBytes += other.TextBytes
}
