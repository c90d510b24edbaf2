// Package input finds a corpus's files, divides them into splits, and reads
// their records.
//
// [NewPlan] works from names and sizes, so a plan is the same on any machine.
// [Split.Blocks] then reads a split, doing only what has to be done in order:
// decompressing, and finding where records end. [Block.Batch] does the rest, and
// may run on any goroutine.
package input

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input/internal/plaintext"
)

// A Format is a kind of input file.
type Format string

// The input formats.
const (
	Auto   Format = "auto" // by each file's content, then its name
	Text   Format = "text"
	JSONL  Format = "jsonl" // of texts, or of lists of tokens
	CoNLLU Format = "conllu"
	// These two are shards, whose documents keep their tokens.
	DocBin Format = dataset.DocBin
	Pack   Format = dataset.Pack
)

// A DocPer says what makes one document in plain text.
type DocPer string

// The units of plain text. Blank lines are not documents.
const (
	PerFile      DocPer = "file"
	PerLine      DocPer = "line"
	PerParagraph DocPer = "paragraph"
)

// DefaultSplitSize is the default of [Options].SplitSize.
const DefaultSplitSize = dataset.DefaultShardSize

// maxRecordBytes is the limit on one document as it stands in its file.
const maxRecordBytes = 256_000_000

const defaultTextKey, defaultIDKey = "text", "id"

// Options say how to read the input. The zero value of each field is its default.
type Options struct {
	Format  Format // default Auto
	DocPer  DocPer // default PerFile
	TextKey string // the JSON field with the text; default "text". Dots reach nested fields.
	IDKey   string // the JSON field with the id; default "id"
	NoMeta  bool   // drop the other JSON fields, instead of keeping them as metadata
	// SplitSize is the most text that a split should hold, where files can be divided.
	SplitSize int64
	// Exclude is a folder that is never read: the job's output.
	Exclude string
}

var units = map[DocPer]plaintext.Unit{PerFile: plaintext.File, PerLine: plaintext.Line, PerParagraph: plaintext.Paragraph}

func (o Options) withDefaults() Options {
	o.Format, o.DocPer = cmp.Or(o.Format, Auto), cmp.Or(o.DocPer, PerFile)
	o.TextKey, o.IDKey = cmp.Or(o.TextKey, defaultTextKey), cmp.Or(o.IDKey, defaultIDKey)
	o.SplitSize = cmp.Or(o.SplitSize, DefaultSplitSize)
	return o
}

// Validate reports an option that no input could satisfy.
func (o Options) Validate() error {
	o = o.withDefaults()
	_, knownUnit := units[o.DocPer]
	switch {
	case !slices.Contains([]Format{Auto, Text, JSONL, CoNLLU, DocBin, Pack}, o.Format):
		return fmt.Errorf("--input-format %q is not known; use auto, text, jsonl, conllu, docbin or pack", o.Format)
	case !knownUnit:
		return fmt.Errorf("--doc-per %q is not known; use file, line or paragraph", o.DocPer)
	case o.TextKey == o.IDKey:
		return fmt.Errorf("--text-key and --id-key are both %q; name two different fields", o.TextKey)
	case o.SplitSize < 0:
		return fmt.Errorf("the size %d is negative; give a number of bytes", o.SplitSize)
	}
	return nil
}

// unit returns what makes one record in a file of this format.
func (o Options) unit(format Format) plaintext.Unit {
	switch format {
	case JSONL:
		return plaintext.Line
	case CoNLLU:
		return plaintext.Paragraph
	default:
		return units[o.DocPer]
	}
}
