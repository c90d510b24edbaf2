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
	if b.batch == nil {
		b.packer = p
		b.batch = &document.Batch{}
		b.spelled = vocab.NewLexemes(0)
	} else if b.packer != p {
		return errors.New("the buffer holds the documents of another packer; take its batch first")
	}
	b.r = bitReader{data: record}
	ok := b.readRecord()
	b.r.data = nil
	if !ok {
		b.empty()
		return errBadRecord
	}
	return nil
}

func (b *Buffer) readRecord() (ok bool) {
	models := b.packer.decoders()
	b.id = readBytes(b.id[:0], &b.r, models[idModel])
	b.text, ok = readRepeats(append(b.text[:0], b.id...), &b.r, models[metaModel])
	b.meta = append(b.meta[:0], b.text[len(b.id):]...)
	first := len(b.words)
	if !ok || !b.readWords(models) {
		return false
	}
	b.values.reset()
	for a := -1; ; {
		step := b.r.readNumber()
		if step == 0 {
			break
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
	if left := b.r.left(); left < 0 || left >= 8 || !utf8.Valid(b.id) || !utf8.Valid(b.meta) {
		return false
	}

	text := b.spellOut(b.words[first:], b.spaces[first:])
	b.text = text
	b.ends = append(b.ends, uint32(len(b.words)))
	b.bytes += len(text) + len(b.meta)
	b.dataSize += len(b.id) + len(b.meta)
	b.batch.Append(document.Record{ID: view.String(b.id), Text: view.String(text), Meta: view.String(b.meta)})
	return len(text) <= maxDocumentBytes
}

func (b *Buffer) readExtras(models *[modelCount]*modelDecoder) (ok bool) {
	if b.text, ok = readRepeats(append(b.text[:0], b.id...), &b.r, models[metaModel]); !ok {
		return false
	}
	x, ok := decodeExtras(b.text[len(b.id):])
	b.extras = append(b.paddedExtras(), x)
	b.bytes += x.Size()
	b.dataSize += document.DataSize(document.Record{}, &x)
	return ok
}

func (b *Buffer) readWords(models *[modelCount]*modelDecoder) (ok bool) {
	count := b.r.readNumber()
	if count > b.r.left() {
		return false
	}
	first := len(b.words)
	b.symbols = slices.Grow(b.symbols[:0], count)[:count]
	b.words = slices.Grow(b.words, count)[:first+count]
	b.spaces = slices.Grow(b.spaces, count)[:first+count]
	model, symbol := models[wordModel], uint32(spelled)
	for i := range b.symbols {
		symbol = model.read(&b.r, symbol)
		value := symbol / 2
		if value == spelled {
			value = b.readSpelled(models)
			if value == spelled {
				return false
			}
		}
		b.symbols[i] = symbol
		b.words[first+i] = value
		b.spaces[first+i] = symbol%2 == 1
	}
	return true
}

// readSpelled returns the value for a spelled string, or spelled if it cannot be one.
func (b *Buffer) readSpelled(models *[modelCount]*modelDecoder) uint32 {
	b.text = readBytes(b.text[:0], &b.r, models[spellingModel])
	if len(b.text) == 0 || !utf8.Valid(b.text) {
		return spelled
	}
	return isSpelled | b.spelled.Append(vocab.NewLexeme(view.String(b.text)))
}

func readBytes(dst []byte, r *bitReader, model *modelDecoder) []byte {
	for symbol := model.read(r, endOfBytes); symbol != endOfBytes && r.left() >= 0; symbol = model.read(r, symbol) {
		dst = append(dst, byte(symbol))
	}
	return dst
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
			symbols[i] = models[firstAttrModel+a].read(&b.r, b.values.context(a, i, b.symbols))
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
		b.text = appendLowered(b.text[:0], b.textOf(word))
		return isSpelled | b.spelled.Append(vocab.NewLexeme(view.String(b.text)))
	default:
		return symbol
	}
}
