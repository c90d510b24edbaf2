package huffman

import (
	"errors"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/vocab"
)

// maxDocumentBytes bounds what a record can unpack to, since a bit can stand for a long word.
const maxDocumentBytes = 1 << 30

var errBadRecord = errors.New("the record is not one that this codebook makes")

// UnpackInto adds the document of a record, which it does not keep, to the buffer. A bad record empties the buffer.
func (p *Packer) UnpackInto(b *Buffer, record []byte) error {
	if b.batch != nil && b.packer != p {
		return errors.New("the buffer holds the documents of another packer; take its batch first")
	}
	if !b.decode(p, record, maxDocumentBytes) {
		return errBadRecord
	}
	b.keep()
	return nil
}

// decode makes a record's document the current one. It empties the buffer if the record is bad, or has more than limit bytes of text.
func (b *Buffer) decode(p *Packer, record []byte, limit int) (ok bool) {
	if b.batch == nil {
		b.packer, b.batch, b.spelled = p, &document.Batch{}, b.lent.table
		if b.spelled == nil {
			b.spelled = vocab.NewLexemes(0)
		}
	}
	b.r.reset(record)
	if ok = b.readRecord(limit); !ok {
		b.empty()
	}
	return ok
}

// record returns that of the current document, which is valid until the next is decoded.
func (b *Buffer) record() document.Record {
	return document.Record{ID: view.String(b.id), Text: view.String(b.text), Meta: view.String(b.meta[len(b.id):])}
}

// keep adds the current document to the batch.
func (b *Buffer) keep() {
	r := b.record()
	b.ends = append(b.ends, uint32(len(b.words)))
	b.bytes += len(r.Text) + len(r.Meta)
	b.dataSize += len(r.ID) + len(r.Meta)
	b.batch.Append(r)
}

// readRecord decodes the record in b.r, as far as the buffer's detail needs.
func (b *Buffer) readRecord(limit int) (ok bool) {
	models := b.packer.decoders()
	b.id = readBytes(b.id[:0], &b.r, models[idModel])
	b.meta, ok = metaRepeats.read(append(b.meta[:0], b.id...), &b.r, models[metaModel], maxDocumentBytes)
	meta, first := b.meta[len(b.id):], len(b.words)
	if d := b.packer.dictionary; b.lent.focus != nil {
		b.decoded.reset(nil)
	} else if b.detail == document.WordsOnly {
		b.decoded.reset(d.tokens().cells)
	} else {
		b.decoded.reset(d.texts().cells)
	}
	b.text = b.text[:0]
	ok = ok && utf8.Valid(b.id) && utf8.Valid(meta) && b.packer.coding.read(&b.r, &b.decoded, limit)
	if ok && b.detail != document.WordsOnly {
		b.text, ok = b.decoded.text(b.text, b.packer.dictionary, limit)
	}
	ok = ok && (b.detail == document.TextOnly || b.addTokens(limit))
	ok = ok && (b.detail != document.Everything || b.readAttrs(models, first))
	return ok && b.r.left() >= 0
}

// addTokens appends the decoded words to the columns.
func (b *Buffer) addTokens(limit int) (ok bool) {
	if b.lent.focus != nil {
		return b.addFocused(limit)
	}
	first, firstSpelled := len(b.words), b.spelledBase()+uint32(b.spelled.Len())
	if b.words, ok = b.decoded.appendTokens(b.words, b.packer.dictionary, firstSpelled, limit); !ok {
		return false
	}
	for n := range b.decoded.spelledCount() {
		b.addSpelled(view.String(b.decoded.spelledWord(n)))
	}
	b.separateSpaces(first, b.decoded.finalSpace)
	return true
}

// separateSpaces turns the symbols in b.words, from first on, into words and spaces.
func (b *Buffer) separateSpaces(first int, finalSpace bool) {
	b.spaces = slices.Grow(b.spaces, len(b.words)-first)[:len(b.words)]
	words, spaces, space := b.words[first:], b.spaces[first:], finalSpace
	for i := len(words) - 1; i >= 0; i-- {
		words[i], spaces[i], space = words[i]/2, space, words[i]%2 == 1
	}
}

// readAttrs reads the rest of the record, whose tokens are those from first on.
func (b *Buffer) readAttrs(models *[modelCount]*modelDecoder, first int) (ok bool) {
	b.values.reset()
	for a := -1; ; {
		step := b.r.readNumber()
		if step == 0 {
			return b.r.left() < 8
		}
		a += step
		if a == extrasPlace {
			ok = b.readExtras(models)
		} else {
			ok = 0 <= a && a < len(attrs) && b.readColumn(models, a, first)
		}
		if !ok {
			return false
		}
	}
}

func (b *Buffer) readExtras(models *[modelCount]*modelDecoder) (ok bool) {
	if b.scratch, ok = metaRepeats.read(append(b.scratch[:0], b.id...), &b.r, models[metaModel], maxDocumentBytes); !ok {
		return false
	}
	x, ok := decodeExtras(b.scratch[len(b.id):])
	b.extras = append(b.paddedExtras(), x)
	b.bytes += x.Size()
	b.dataSize += document.DataSize(document.Record{}, &x)
	return ok
}

// readSpelled returns the value for a spelled string, or spelled if it cannot be one.
func (b *Buffer) readSpelled(models *[modelCount]*modelDecoder) uint32 {
	b.scratch = readBytes(b.scratch[:0], &b.r, models[spellingModel])
	if len(b.scratch) == 0 || !utf8.Valid(b.scratch) {
		return spelled
	}
	return b.addSpelled(view.String(b.scratch))
}

func (b *Buffer) readColumn(models *[modelCount]*modelDecoder, a, first int) (ok bool) {
	b.columns[a] = append(b.columns[a], make([]uint32, len(b.words)-len(b.columns[a]))...)
	values := b.columns[a][first:]
	symbols := b.values.start(a, len(values))
	for i := 0; i < len(values); {
		unset := b.r.readNumber()
		if unset >= len(values)-i {
			return unset == len(values)-i
		}
		i += unset
		set := b.r.readNumber() + 1
		if set > len(values)-i {
			return false
		}
		for end := i + set; i < end; i++ {
			word := b.words[first+i]
			if word > b.lastWord() {
				word = spelled
			}
			symbols[i] = models[firstAttrModel+a].read(&b.r, b.values.context(a, i, word))
			values[i] = symbols[i]
			if values[i] == spelled {
				values[i] = b.readSpelled(models)
			} else if followsWord(a) {
				values[i] = b.resolve(values[i], b.words[first+i])
			}
			if attrs[a].IsNumber() {
				number, _ := strconv.ParseInt(b.textOf(values[i]), 10, 32)
				values[i] = uint32(number)
			}
			if values[i] == 0 {
				return false
			}
		}
	}
	return true
}

// resolve returns the norm or the lemma that a symbol stands for.
func (b *Buffer) resolve(symbol, word uint32) uint32 {
	switch b.textOf(symbol) {
	case sameAsWord:
		return word
	case loweredWord:
		b.scratch = appendLowered(b.scratch[:0], b.textOf(word))
		return b.addSpelled(view.String(b.scratch))
	default:
		return symbol
	}
}
