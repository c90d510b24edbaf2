package huffman

import "github.com/corpuspack/corpuspack/document"

// A codebook has these models, in this order.
const (
	wordModel     = iota // the steps of version 2, or the words of version 1
	spellingModel        // the bytes of a string that has no code, each in the context of the one before
	idModel              // likewise, of an id
	metaModel            // likewise, of metadata and extras
	firstAttrModel
	modelCount = firstAttrModel + len(attrs)
)

const (
	// spelled is the dictionary index of every string that the dictionary lacks.
	spelled = 0
	// endOfBytes ends a string of bytes, and is the context of the first.
	endOfBytes = 256
)

// columnSymbols are a document's symbols for each attribute, and 0 where a token has no value.
type columnSymbols [len(attrs)][]uint32

// start returns zeros for an attribute that the document has.
func (s *columnSymbols) start(a, tokens int) []uint32 {
	s[a] = append(s[a][:0], make([]uint32, tokens)...)
	return s[a]
}

func (s *columnSymbols) reset() {
	for a := range s {
		s[a] = s[a][:0]
	}
}

// The context of a value is one of these, or else the token's symbol for the attribute with that index.
const byWord, byPrevious = -1, -2

// attrs lists the attributes in the order of their models. The symbol for a
// value is its dictionary index, a number's being that of its decimal text.
var attrs = [...]struct {
	document.Attr
	context int
}{
	{document.Norm, byWord}, {document.Lemma, byWord}, {document.POS, byWord}, {document.Tag, 2},
	{document.Dep, 3}, {document.EntIOB, byPrevious}, {document.EntType, byPrevious}, {document.Head, 4},
	{document.SentStart, byPrevious}, {document.EntKBID, byPrevious}, {document.Morph, 3}, {document.EntID, byPrevious},
}

// As a norm or a lemma, these two strings of the dictionary stand for the token's word, as it is and with A to Z in lower case.
const sameAsWord, loweredWord = "\x00word", "\x00lower"

func followsWord(a int) bool {
	return attrs[a].Attr == document.Norm || attrs[a].Attr == document.Lemma
}

// standIn returns the string whose symbol codes a norm or a lemma, or "" if it has to be spelled.
func standIn(value, word string) string {
	switch {
	case value == word:
		return sameAsWord
	case len(value) == len(word) && value == string(appendLowered(make([]byte, 0, 64), word)):
		return loweredWord
	case value == sameAsWord || value == loweredWord:
		return ""
	}
	return value
}

func appendLowered(dst []byte, word string) []byte {
	for _, b := range []byte(word) {
		if 'A' <= b && b <= 'Z' {
			b += 'a' - 'A'
		}
		dst = append(dst, b)
	}
	return dst
}

func isBytesModel(m int) bool { return wordModel < m && m < firstAttrModel }

// alphabet returns how many symbols and contexts a model has, and how many of
// its first symbols must have a global code for every document to be codable.
// The number of steps is 0 for version 1.
func alphabet(m, dictionarySize, steps int) (size, required int) {
	switch {
	case m == wordModel && steps > 0:
		return 2 * steps, 2 * steps
	case m == wordModel:
		return 2 * dictionarySize, 2
	case isBytesModel(m):
		return endOfBytes + 1, endOfBytes + 1
	default:
		return dictionarySize, 1
	}
}

// context returns that of token i's value for an attribute, given its word's dictionary index and the symbols of the values before it.
func (s *columnSymbols) context(a, i int, word uint32) uint32 {
	switch by := attrs[a].context; {
	case by == byWord:
		return word
	case by == byPrevious && i > 0:
		return s[a][i-1]
	case by >= 0 && len(s[by]) > 0:
		return s[by][i]
	default:
		return spelled
	}
}
