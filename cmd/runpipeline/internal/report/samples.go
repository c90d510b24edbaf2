package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/draw"
)

const sampleTokens = 100

// A sample is the start of a document. It shares no memory with its batch.
type sample struct {
	Index, Tokens, Omitted int64
	ID, Cat                text
	Runs                   []run

	place place
	key   uint64
}

// A run is the tokens of an entity, or a token outside any.
type run struct {
	Entity text
	Tokens []token
}

type token struct {
	Text  text
	Space bool
}

func byDraw(a, b sample) int { return cmp.Compare(a.key, b.key) }

// drawSample keeps the documents with the lowest keys, which are a fair sample and always the same.
func (f *findings) drawSample(doc document.Doc, at place) {
	s := sample{place: at, key: draw.Key(0, uint64(at))}
	if !f.samples.wants(s) {
		return
	}
	s.ID, s.Cat = showPhrase(doc.ID()), showPhrase(strings.Join(topCats(doc), ", "))
	s.Tokens, s.Omitted = int64(doc.Len()), int64(max(doc.Len()-sampleTokens, 0))
	for i, t := range doc.Tokens() {
		if i == sampleTokens {
			break
		}
		if i == 0 || doc.Number(document.EntIOB, i) != document.IOBInside {
			s.Runs = append(s.Runs, run{Entity: showPhrase(doc.Value(document.EntType, i))})
		}
		last := &s.Runs[len(s.Runs)-1]
		last.Tokens = append(last.Tokens, token{showWord(t.Text), t.Space})
	}
	f.samples.add(s)
}

func (s *survey) numberedSamples() []sample {
	samples := s.samples.items
	for i := range samples {
		samples[i].Index = s.documents.number(samples[i].place)
	}
	return slices.SortedFunc(slices.Values(samples), func(a, b sample) int { return cmp.Compare(a.Index, b.Index) })
}
