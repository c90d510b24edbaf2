package huffman

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/vocab"
)

type encoder struct {
	dictionary *vocab.StringStore
	models     [modelCount]*modelEncoder
	coding     wordCoding
}

// A batchEncoder has looked up each of a batch's lexemes, once.
type batchEncoder struct {
	*encoder
	batch   *document.Batch
	indexes []uint32 // in the dictionary, by lexeme
	words   []uint32 // the dictionary indexes of the current document's words
	values  columnSymbols
	repeats repeatFinder
	w       bitWriter

	writeWords func(start, end int)
	// release must be called when the batch is done.
	release func()
}

func (e *encoder) forBatch(batch *document.Batch) (*batchEncoder, error) {
	if err := batch.CheckTokens(); err != nil {
		return nil, err
	}
	if batch.TextBytes() > maxDocumentBytes {
		return nil, fmt.Errorf("%d bytes of text are too many to pack at once; pass at most %d", batch.TextBytes(), maxDocumentBytes)
	}
	lexemes := batch.Tokens().Lexemes
	b := &batchEncoder{encoder: e, batch: batch, indexes: e.dictionary.IndexAll(lexemes)}
	b.repeats.repeatCoding = metaRepeats
	for i := uint32(1); int(i) < len(b.indexes); i++ {
		if text := lexemes.Text(i); b.indexes[i] == spelled && (text == "" || !utf8.ValidString(text)) {
			return nil, fmt.Errorf("the word %.100q is empty or is not valid UTF-8; mend it before packing", text)
		}
	}
	for doc := range batch.Docs() {
		if !utf8.ValidString(doc.ID()) || !utf8.ValidString(doc.Meta()) {
			return nil, fmt.Errorf("document %q: its id or metadata is not valid UTF-8; mend it before packing", doc.ID())
		}
	}
	b.writeWords, b.release = e.coding.writer(b)
	return b, nil
}

func (e *batchEncoder) appendRecord(dst []byte, doc int) []byte {
	t := e.batch.Tokens()
	start, end := t.Bounds(doc)
	e.w = bitWriter{out: dst}
	e.writeBytes(idModel, e.batch.Doc(doc).ID())
	e.repeats.start(e.batch.Doc(doc).ID()).write(&e.w, e.models[metaModel], e.batch.Doc(doc).Meta())
	e.words = slices.Grow(e.words[:0], end-start)[:end-start]
	e.writeWords(start, end)

	next := 0
	e.values.reset()
	for a := range attrs {
		if column := t.Column(attrs[a].Attr); column != nil && slices.ContainsFunc(column[start:end], isSet) {
			e.w.writeNumber(a + 1 - next)
			e.writeColumn(a, column[start:end], t.Words[start:end])
			next = a + 1
		}
	}
	if t.Extras != nil && !t.Extras[doc].IsZero() {
		e.w.writeNumber(extrasPlace + 1 - next)
		e.repeats.start(e.batch.Doc(doc).ID()).write(&e.w, e.models[metaModel], view.String(appendExtras(nil, &t.Extras[doc])))
	}
	e.w.writeNumber(0)
	return e.w.finish()
}

func isSet(value uint32) bool { return value != 0 }

// writeColumn alternates runs of tokens without a value and with one, so that an
// attribute costs little whether few tokens have it, or all.
func (e *batchEncoder) writeColumn(a int, values, words []uint32) {
	e.values.start(a, len(values))
	for i := 0; i < len(values); {
		unset := slices.IndexFunc(values[i:], isSet)
		if unset < 0 {
			e.w.writeNumber(len(values) - i)
			return
		}
		e.w.writeNumber(unset)
		i += unset
		set := slices.Index(values[i:], 0)
		if set < 0 {
			set = len(values) - i
		}
		e.w.writeNumber(set - 1)
		for end := i + set; i < end; i++ {
			e.writeValue(a, i, values[i], words[i])
		}
	}
}

func (e *batchEncoder) writeValue(a, i int, value, word uint32) {
	model, lexemes := e.models[firstAttrModel+a], e.batch.Tokens().Lexemes
	var text string
	var symbol uint32
	if attrs[a].IsNumber() {
		text = decimal(value)
		symbol, _ = e.dictionary.Index(vocab.NewLexeme(text))
	} else {
		text, symbol = lexemes.Text(value), e.indexes[value]
	}
	if followsWord(a) {
		if other := standIn(text, lexemes.Text(word)); other != text {
			symbol, _ = e.dictionary.Index(vocab.NewLexeme(other))
		}
	}
	if !model.knows(symbol) {
		symbol = spelled
	}
	e.values[a][i] = symbol
	model.write(&e.w, e.values.context(a, i, e.words[i]), symbol)
	if symbol == spelled {
		e.writeBytes(spellingModel, text)
	}
}

func (e *batchEncoder) writeBytes(m int, text string) {
	previous := uint32(endOfBytes)
	for _, b := range []byte(text) {
		e.models[m].write(&e.w, previous, uint32(b))
		previous = uint32(b)
	}
	e.models[m].write(&e.w, previous, endOfBytes)
}
