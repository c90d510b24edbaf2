package huffman

import (
	"sync"

	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/vocab"
)

// A phrase is two earlier entries of the dictionary. The words are the entries from 1 on, and the phrases follow them.
type phrase struct {
	left  uint32
	right uint32 // as a symbol
}

// A wordList has words by entry, the first of which is empty. It has no pointer for each, which the garbage collector would have to follow.
type wordList struct {
	texts []byte
	spans []wordSpan
}

type wordSpan struct{ start, end uint32 }

func (l wordList) len() int { return len(l.spans) }

func (l wordList) at(entry int) string {
	return view.String(l.texts[l.spans[entry].start:l.spans[entry].end])
}

func (l *wordList) add(word string) {
	l.texts = append(l.texts, word...)
	l.spans = append(l.spans, wordSpan{uint32(len(l.texts) - len(word)), uint32(len(l.texts))})
}

// lexemes returns a new table of the words, by entry.
func (l wordList) lexemes() *vocab.Lexemes {
	table := vocab.NewLexemes(l.len())
	for entry := 1; entry < l.len(); entry++ {
		table.Append(vocab.NewLexeme(l.at(entry)))
	}
	return table
}

// An entrySize is how many bytes and tokens an entry stands for.
type entrySize struct{ bytes, tokens uint16 }

func (s entrySize) fits() bool { return s.bytes <= maxWordBytes && s.tokens <= maxPhraseTokens }

// entrySizes are by entry.
type entrySizes []entrySize

func wordSizes(words wordList) entrySizes {
	sizes := make(entrySizes, words.len())
	for entry := range sizes {
		sizes[entry] = entrySize{uint16(len(words.at(entry))), 1}
	}
	return sizes
}

func (s entrySizes) of(p phrase) entrySize {
	left, right := s[p.left], s[p.right/2]
	return entrySize{left.bytes + uint16(p.right%2) + right.bytes, left.tokens + right.tokens}
}

// symbolOf joins a number and whether a space comes before what it stands for.
func symbolOf(n uint32, space bool) uint32 {
	if space {
		return 2*n + 1
	}
	return 2 * n
}

// A dictionary holds a codebook's words and phrases. Each table that is derived from them is made when first needed.
type dictionary struct {
	words   wordList
	phrases []phrase
	// places has, by entry, the number that stands for it in decoded symbols. Places count from 0, and the
	// members of a group have consecutive ones. Those after the last are for a document's spelled words.
	places []uint32

	lexemes func() *vocab.Lexemes
	texts   func() *expansions[byte]
	tokens  func() *expansions[uint32]
}

func newDictionary(words wordList, phrases []phrase, places []uint32) *dictionary {
	d := &dictionary{words: words, phrases: phrases, places: places}
	d.lexemes = sync.OnceValue(words.lexemes)
	d.texts = sync.OnceValue(d.expandTexts)
	d.tokens = sync.OnceValue(d.expandTokens)
	return d
}

// firstSpelled returns the place of a document's first spelled word.
func (d *dictionary) firstSpelled() uint32 { return uint32(len(d.places) - 1) }
