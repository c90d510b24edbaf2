package huffman

import "github.com/corpuspack/corpuspack/document"

// A codebook has these models, in this order.
const (
	wordModel     = iota // a symbol is twice a dictionary index, plus the space flag; its context is the one before
	spellingModel        // the bytes of a string that has no code, each in the context of the one before
	idModel              // likewise, of an id
	metaModel            // likewise, of metadata
	firstAttrModel
	modelCount = firstAttrModel + len(attrs)
)

const (
	// spelled is the dictionary index of every string that the dictionary lacks.
	spelled = 0
	// endOfBytes ends a string of bytes, and is the context of the first.
	endOfBytes = 256
)

// attrs lists the attributes in the order of their models. The symbol for a
// value is its dictionary index, a number's being that of its decimal text.
var attrs = [...]struct {
	document.Attr
	// byWord is whether the context is the token's word, and not the symbol of the token before.
	byWord bool
}{
	{document.Norm, true}, {document.Lemma, true}, {document.POS, true}, {document.Tag, true},
	{document.Dep, true}, {document.EntIOB, false}, {document.EntType, false}, {document.Head, true},
	{document.SentStart, false}, {document.EntKBID, false}, {document.Morph, true}, {document.EntID, false},
}

func isBytesModel(m int) bool { return wordModel < m && m < firstAttrModel }

// alphabet returns how many symbols and contexts a model has, and how many of
// its first symbols must have a global code for every document to be codable.
func alphabet(m, dictionarySize int) (size, required int) {
	switch {
	case m == wordModel:
		return 2 * dictionarySize, 2
	case isBytesModel(m):
		return endOfBytes + 1, endOfBytes + 1
	default:
		return dictionarySize, 1
	}
}

// attrContext returns the context of token i's value, given the word symbols and the value symbol of the token before.
func attrContext(attr, i int, words []uint32, previous uint32) uint32 {
	if attrs[attr].byWord {
		return words[i] / 2
	}
	return previous
}

func wordSymbol(index uint32, space bool) uint32 {
	if space {
		return 2*index + 1
	}
	return 2 * index
}
