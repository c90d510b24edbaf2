// Package clean decides which documents are worth keeping, by the rules of four filters: Gopher's for quality,
// Gopher's for repetition, C4's and FineWeb's. The decisions, the reasons and the rewritten texts are those of datatrove 0.10.1.
//
// A [Chain] takes a batch through its filters one filter at a time. Each filter first makes the checks that need only
// the text, and then has the documents that are left tokenized together. A document keeps its tokens for the later
// filters until its text changes.
//
// Time and memory are linear in the size of the batch.
package clean

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/corpuspack/corpuspack/document"
)

// A Tokenizer gives the filters their words, as a *tokenizer.Tokenizer does.
type Tokenizer interface {
	// TokenizeBatch returns the same documents with tokens.
	TokenizeBatch(*document.Batch) (*document.Batch, error)
	// MaxTokenSpan returns the most chunks of text between white space that one token can cover, or 0 if there is no limit.
	MaxTokenSpan() int
}

// A filter sets the verdicts of the documents that it rejects.
type filter interface {
	judge(w *workspace, docs []*candidate)
}

// A Chain is some filters in order. It may be shared between goroutines.
type Chain struct {
	names    []string
	filters  []filter
	settings string
}

// NewChain returns the filters of these names, which are among [Names].
func NewChain(names []string, config Config) (*Chain, error) {
	if len(names) == 0 {
		return nil, errors.New("no filter is named; the filters are " + strings.Join(Names(), ", "))
	}
	c := &Chain{names: slices.Clone(names), settings: config.describe(names)}
	for i, name := range names {
		section, found := config.section(name)
		if !found {
			return nil, fmt.Errorf("there is no filter %.60q; did you mean %s? The filters are %s", name, nearest(name, Names()), strings.Join(Names(), ", "))
		} else if slices.Contains(names[:i], name) {
			return nil, fmt.Errorf("the filter %s is named twice; name it once", name)
		}
		f, err := section.compile()
		if err != nil {
			return nil, fmt.Errorf("the filter %s: %w", name, err)
		}
		c.filters = append(c.filters, f)
	}
	return c, nil
}

// Rewrites reports whether the chain may change the text of a document that it keeps.
func (c *Chain) Rewrites() bool { return slices.Contains(c.names, c4Name) }

// Settings lists the parameters of the chain's filters that are not datatrove's defaults, as YAML such as
// "{min_doc_words: 20, remove_citations: false}". Chains that have the same names and settings decide alike.
func (c *Chain) Settings() string { return c.settings }

// A Verdict is what a chain has decided about one document.
type Verdict struct {
	// Filter is the name of the filter that has dropped the document, and Reason is datatrove's. Both are empty if none has.
	Filter, Reason string
	// Text is the document's, as the filters have left it.
	Text string
	// Err is the tokenizer's, if it has failed on this document. Nothing is then decided.
	Err error
}

// Kept reports whether the document has passed every filter.
func (v Verdict) Kept() bool { return v.Reason == "" && v.Err == nil }

// A candidate is a document on its way through a chain.
type candidate struct {
	Verdict
	// The tokens of the present text, if it has any yet, are those of document index of source.
	source *tokenized
	index  int
}

// A workspace has what the filters reuse from one document to the next.
type workspace struct {
	tokenizer Tokenizer
	batch     *document.Batch // as it was given
	counter   counter
	ngrams    ngrams
	// Buffers of C4.
	kept, uncited, lower []byte
}

var workspaces = sync.Pool{New: func() any { return &workspace{} }}

// release keeps the workspace for later, unless a huge document has made it huge.
func (w *workspace) release() {
	if w.batch.TextBytes() <= 8*document.BatchBytes {
		w.tokenizer, w.batch, w.counter.text, w.ngrams.words = nil, nil, "", words{}
		workspaces.Put(w)
	}
}

// A Judgement is a chain's result for a batch.
type Judgement struct{ docs []candidate }

// Judge decides about each document of a batch by its text alone. Any tokens that the batch has are not used.
func (c *Chain) Judge(t Tokenizer, batch *document.Batch) Judgement {
	docs, open := make([]candidate, batch.Len()), make([]*candidate, batch.Len())
	for i := range docs {
		docs[i].Text, open[i] = batch.Doc(i).Text(), &docs[i]
	}
	for i, f := range c.filters {
		w := workspaces.Get().(*workspace)
		w.tokenizer, w.batch = t, batch
		f.judge(w, open)
		w.release()
		for _, doc := range open {
			if doc.Reason != "" {
				doc.Filter = c.names[i]
			}
		}
		open = slices.DeleteFunc(open, func(doc *candidate) bool { return !doc.Kept() })
	}
	return Judgement{docs}
}

// Verdict returns the verdict on document i of the batch.
func (j Judgement) Verdict(i int) Verdict { return j.docs[i].Verdict }

// Tokens returns the tokens of the documents that are kept, as the tokenizer would make them for a batch of just those.
// It returns nil unless the filters have tokenized all of the final texts together.
func (j Judgement) Tokens() *document.Tokens {
	var source *tokenized
	var chosen []int
	for i := range j.docs {
		if doc := &j.docs[i]; doc.Kept() {
			if doc.source == nil || source != nil && doc.source != source {
				return nil
			}
			source, chosen = doc.source, append(chosen, doc.index)
		}
	}
	if source == nil {
		return nil
	}
	return source.batch.Select(chosen).Tokens()
}

// ratio divides as Python does. Where Python would fail on 0/0, it gives NaN, which is beyond no threshold.
func ratio(part, whole int) float64 { return float64(part) / float64(whole) }

// exceeds is the test of Gopher's upper limits, which 0 turns off.
func exceeds(value, limit float64) bool { return limit != 0 && value > limit }

// lacks is the test of Gopher's lower limits, which 0 turns off.
func lacks(value, limit float64) bool { return limit != 0 && value < limit }
