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

// shortWordsFor returns none until as many tokens have been unpacked as the table would
// have entries, so that reading a few documents does not pay for the whole dictionary.
func (p *Packer) shortWordsFor(tokens int) []shortWord {
	entries := int64(p.dictionary.Len())
	if p.unpacked.Load() >= entries {
		return p.shortWords()
	}
	p.unpacked.Add(int64(tokens))
	return nil
}

// spellOut stops once the text is too long.
func (b *Buffer) spellOut(words []uint32, spaces []bool) []byte {
	text, flags := b.text[:0], view.Bytes(spaces)
	short := b.packer.shortWordsFor(len(words))
	for i := 0; i < len(words) && len(text) <= maxDocumentBytes; i++ {
		word, end := words[i], len(text)
		// A spelled word is beyond the table.
		if uint(word) < uint(len(short)) && short[word].length > 0 && cap(text)-end >= len(short[0].bytes) {
			*(*[15]byte)(text[end : end+15]) = short[word].bytes
			text = text[:end+int(short[word].length+flags[i])]
			continue
		}
		text = append(text, b.textOf(word)...)
		if spaces[i] {
			text = append(text, ' ')
		}
	}
	return text
}
