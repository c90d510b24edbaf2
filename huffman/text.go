package huffman

import (
	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/vocab"
)

// A shortWord is a word and a space, or has the length 0 if they do not fit. Copying all of it is faster than copying its length.
type shortWord struct {
	bytes  [15]byte
	length uint8
}

func newShortWords(dictionary *vocab.Lexemes) []shortWord {
	words := make([]shortWord, dictionary.Len())
	for i := range words {
		if w, text := &words[i], dictionary.Text(uint32(i)); len(text) < len(w.bytes) {
			w.length = uint8(copy(w.bytes[:], text))
			w.bytes[w.length] = ' '
		}
	}
	return words
}

// spellOut stops once the text is too long.
func (b *Buffer) spellOut(words []uint32, spaces []bool) []byte {
	text, short, flags := b.text[:0], b.packer.shortWords(), view.Bytes(spaces)
	for i := 0; i < len(words) && len(text) <= maxDocumentBytes; i++ {
		if word, end := words[i], len(text); word&isSpelled == 0 && short[word].length > 0 && cap(text)-end >= len(short[0].bytes) {
			*(*[15]byte)(text[end : end+15]) = short[word].bytes
			text = text[:end+int(short[word].length+flags[i])]
			continue
		}
		text = append(text, b.textOf(words[i])...)
		if spaces[i] {
			text = append(text, ' ')
		}
	}
	return text
}
