package tokenizer

import (
	"fmt"
	"slices"

	"github.com/corpuspack/corpuspack/document"
)

// A cause is the rule that made a part of a chunk, under the name that spaCy's explain has for it.
type cause uint8

const (
	byNoRule cause = iota
	byPrefix
	bySuffix
	byInfix
	byTokenMatch
	byURLMatch
	bySpecialCase
	byRejoining
)

var causeNames = [...]string{"TOKEN", "PREFIX", "SUFFIX", "INFIX", "TOKEN_MATCH", "URL_MATCH", "SPECIAL", "REJOINED"}

// An Explainer is a [Tokenizer] that keeps no chunks, and notes which rule made each token.
type Explainer struct{ tokenizer *Tokenizer }

// NewExplainer returns an explainer, which serves one goroutine at a time.
func NewExplainer(rules *Rules) *Explainer {
	t := newTokenizer(rules, wordLimit, 1)
	t.splitter.explaining = true
	return &Explainer{t}
}

// Explain is [Tokenizer.TokenizeBatch], with a rule's name for each token of the batch: PREFIX, SUFFIX,
// INFIX, TOKEN_MATCH, URL_MATCH, or TOKEN for what is left. SPECIAL-2 is the second token of a
// special case, and REJOINED-2 that of one which the second pass has put together again.
func (e *Explainer) Explain(batch *document.Batch) (tokenized *document.Batch, rules []string, err error) {
	e.tokenizer.causes = nil
	tokenized, err = e.tokenizer.TokenizeBatch(batch)
	return tokenized, e.tokenizer.causes, err
}

func appendCauses(names []string, why cause, special []token) []string {
	if special == nil {
		return append(names, causeNames[why])
	}
	for i := range special {
		names = append(names, fmt.Sprint(causeNames[why], "-", i+1))
	}
	return names
}

// noteRejoined replaces the causes of count tokens, from first on, by those of the special case that they have become.
func (t *Tokenizer) noteRejoined(first, count int, special []token) {
	if count == 1 && len(special) == 1 {
		return // nothing was cut, so nothing is joined
	}
	t.causes = slices.Replace(t.causes, first, first+count, appendCauses(nil, byRejoining, special)...)
}
