package huffman

import (
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

// A Buffer gathers the documents that one Packer unpacks into a batch, and
// reuses its scratch for the next. The zero value is ready. It serves one goroutine at a time.
type Buffer struct {
	detail   document.Detail
	packer   *Packer
	batch    *document.Batch
	bytes    int // of text and metadata
	dataSize int // of ids, metadata and extras
	ends     []uint32
	// A word or a value is an index in the dictionary or, counting on from there, in spelled.
	words   []uint32
	spaces  []bool
	columns [len(attrs)][]uint32 // each only as long as it needs to be
	extras  []document.Extras    // likewise
	spelled *vocab.Lexemes
	lent    lentColumns
	// What a file says of its documents' columns.
	declared  document.AttrSet
	omitNorms bool

	r              bitReader
	decoded        decodedWords  // the current document's
	values         columnSymbols // likewise
	id, meta, text []byte
	scratch        []byte
	used           vocab.Selection
}

func (b *Buffer) isFull() bool {
	hasEnoughBytes := b.bytes >= document.BatchBytes || b.dataSize >= document.MaxBatchData/2
	return hasEnoughBytes || b.batch.Len() >= document.BatchDocs || len(b.words) >= document.BatchTokens
}

func (b *Buffer) lastWord() uint32 { return uint32(b.packer.dictionary.words.len() - 1) }

// addSpelled returns the value for a string that is not in the dictionary.
func (b *Buffer) addSpelled(text string) uint32 {
	return b.spelledBase() + b.spelled.Append(vocab.NewLexeme(text))
}

// spelledBase is what the value of a spelled string adds to its index in b.spelled. A table that is lent starts with the dictionary.
func (b *Buffer) spelledBase() uint32 {
	if b.lent.table != nil {
		return 0
	}
	return b.lastWord()
}

func (b *Buffer) textOf(value uint32) string {
	if value > b.lastWord() {
		return b.spelled.Text(value - b.lastWord())
	}
	return b.packer.dictionary.words.at(int(value))
}

// paddedExtras has an entry for each finished document.
func (b *Buffer) paddedExtras() []document.Extras {
	return append(b.extras, make([]document.Extras, len(b.ends)-len(b.extras))...)
}

// Batch returns the documents gathered, which share no memory with the buffer, and empties it.
func (b *Buffer) Batch() *document.Batch {
	if b.batch == nil {
		return document.NewBatch().WithTokens(&document.Tokens{Lexemes: vocab.NewLexemes(0)})
	}
	defer b.empty()
	if b.detail == document.TextOnly {
		return b.batch
	}
	// The batch's table is the spelled strings, and then the dictionary's that are used.
	b.used.Reset(b.packer.dictionary.lexemes())
	spelledCount, lastWord := uint32(b.spelled.Len()-1), b.lastWord()
	finish := func(values []uint32, isNumber bool) []uint32 {
		column := make([]uint32, len(b.words))
		for i, value := range values {
			switch {
			case isNumber || value == 0:
				column[i] = value
			case value > lastWord:
				column[i] = value - lastWord
			default:
				column[i] = spelledCount + b.used.Select(value)
			}
		}
		return column
	}
	t := &document.Tokens{Lexemes: b.spelled, Ends: slices.Clone(b.ends), Words: finish(b.words, false), Spaces: slices.Clone(b.spaces)}
	for a, values := range b.columns {
		if attr := attrs[a].Attr; attr == document.Norm {
			t.Norms = finish(values, false)
			t.OmitNorms = b.omitNorms && len(values) == 0
		} else if len(values) > 0 || b.declared.Has(attr) {
			if t.Annotations == nil {
				t.Annotations = map[document.Attr][]uint32{}
			}
			t.Annotations[attr] = finish(values, attr.IsNumber())
		}
	}
	if b.extras != nil {
		t.Extras = b.paddedExtras()
	}
	b.used.AppendTo(t.Lexemes)
	return b.batch.WithTokens(t)
}

func (b *Buffer) empty() {
	b.batch = nil
	b.spelled = nil
	b.extras = nil
	b.bytes, b.dataSize = 0, 0
	b.declared = 0
	b.omitNorms = false
	b.ends, b.words, b.spaces = b.ends[:0], b.words[:0], b.spaces[:0]
	for a := range b.columns {
		b.columns[a] = b.columns[a][:0]
	}
}
