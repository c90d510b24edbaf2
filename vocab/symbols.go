package vocab

import (
	"fmt"
	"slices"
	"strings"
)

// symbols lists the strings that spaCy numbers instead of hashing, by id.
// Some are everyday words, and a DocBin that hashes one fails to load.
var symbols = slices.Concat(
	[]string{""},
	strings.Fields(`IS_ALPHA IS_ASCII IS_DIGIT IS_LOWER IS_PUNCT IS_SPACE IS_TITLE IS_UPPER
		LIKE_URL LIKE_NUM LIKE_EMAIL IS_STOP IS_OOV_DEPRECATED IS_BRACKET IS_QUOTE
		IS_LEFT_PUNCT IS_RIGHT_PUNCT IS_CURRENCY`),
	numbered("FLAG%d", 19, 63),
	strings.Fields(`ID ORTH LOWER NORM SHAPE PREFIX SUFFIX LENGTH CLUSTER LEMMA POS TAG DEP
		ENT_IOB ENT_TYPE HEAD SENT_START SPACY PROB LANG`),
	strings.Fields(`ADJ ADP ADV AUX CONJ CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ
		SYM VERB X EOL SPACE`),
	numbered("DEPRECATED%03d", 1, 276),
	strings.Fields(`PERSON NORP FACILITY ORG GPE LOC PRODUCT EVENT WORK_OF_ART LANGUAGE LAW
		DATE TIME PERCENT MONEY QUANTITY ORDINAL CARDINAL`),
	strings.Fields(`acomp advcl advmod agent amod appos attr aux auxpass cc ccomp complm conj
		cop csubj csubjpass dep det dobj expl hmod hyph infmod intj iobj mark meta neg nmod nn
		npadvmod nsubj nsubjpass num number oprd obj obl parataxis partmod pcomp pobj poss
		possessive preconj prep prt punct quantmod relcl rcmod root xcomp acl`),
	strings.Fields(`ENT_KB_ID MORPH ENT_ID IDX _`),
)

// Symbol returns the reserved string that has an id, or "" if there is none.
func Symbol(id uint64) string {
	if id < uint64(len(symbols)) {
		return symbols[id]
	}
	return ""
}

const symbolFilterBits = 1 << 14

// mayBeSymbol has a bit for each symbol's hash, which spares most words a look-up.
var mayBeSymbol = func() (filter [symbolFilterBits / 64]uint64) {
	for _, name := range symbols {
		h := hash(name)
		filter[h%symbolFilterBits/64] |= 1 << (h % 64)
	}
	return filter
}()

var symbolIDs = func() map[string]uint64 {
	ids := make(map[string]uint64, len(symbols))
	for id, name := range symbols {
		ids[name] = uint64(id)
	}
	return ids
}()

func numbered(format string, first, last int) []string {
	var names []string
	for n := first; n <= last; n++ {
		names = append(names, fmt.Sprintf(format, n))
	}
	return names
}
