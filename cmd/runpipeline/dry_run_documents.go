package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/escape"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/internal/unsegmented"
	"github.com/corpuspack/corpuspack/tokenizer"
)

func printDocuments(ctx context.Context, rules *tokenizer.Rules, docs []document.Doc, in input.Options) (err error) {
	t := tokenizer.New(rules)
	var sample unsegmented.Sample
	for i := 0; i < len(docs) && ctx.Err() == nil; i++ {
		err = cmp.Or(printDocument(t, docs[i], &sample), err)
	}
	if in.TokensKey == "" {
		warn(sample.Warnings())
	}
	return err
}

// addLabels shows those that a document has, or that wait for its tokens.
func (l *listing) addLabels(doc document.Doc) {
	own, _ := labels.Of(doc) // the job reports any that cannot be read
	var spans []document.Entity
	if batch, index := doc.Batch(); len(batch.Labels()) > 0 {
		waiting := batch.Labels()[index]
		if spans = waiting.Spans; len(waiting.Cats) > 0 {
			own.Cats = waiting.Cats
		}
		if len(waiting.Entities) > 0 {
			own.Entities = waiting.Entities
		}
	}
	if top := labels.Top(own.Cats); len(top) > 0 {
		l.add("categories", fmt.Sprintf("%.200s", strings.Join(top, ", ")))
	}
	l.addSpans("entities", doc, own.Entities)
	l.addSpans("spans", doc, spans)
}

func (l *listing) addSpans(kind string, doc document.Doc, spans []document.Entity) {
	const most = 6
	if len(spans) == 0 {
		return
	}
	var shown []string
	text := []rune(doc.Text())
	for _, s := range spans[:min(len(spans), most)] {
		shown = append(shown, fmt.Sprintf("%s %.40s", escape.Quote(string(text[min(s.Start, len(text)):min(s.End, len(text))]), 30), s.Label))
	}
	l.add(kind, fmt.Sprintf("%s (%s in all)", strings.Join(shown, ", "), figure.Number(len(spans))))
}

func printDocument(t *tokenizer.Tokenizer, doc document.Doc, sample *unsegmented.Sample) (err error) {
	l := listing{indent: "  "}
	l.add("text", fmt.Sprintf("%s (%s)", escape.Quote(doc.Text(), 100), figure.Size(int64(len(doc.Text())))))
	tokenized := doc
	if doc.Len() == 0 {
		if tokenized, err = t.Tokenize(doc.Text()); err != nil {
			return err
		}
	}
	sample.AddDoc(doc.ID(), tokenized)
	var tokens []string
	for i, token := range tokenized.Tokens() {
		if i == shownTokens {
			break
		}
		tokens = append(tokens, escape.Quote(token.Text, 30))
	}
	l.add("tokens", fmt.Sprintf("%s (%s)", strings.Join(tokens, " "), figure.Count(tokenized.Len(), "token")))
	if doc.Meta() != "" {
		l.add("metadata", fmt.Sprintf("%.200s", doc.Meta()))
	}
	l.addLabels(doc)
	_, err = fmt.Printf("\nDocument %s\n%s", printable(fmt.Sprintf("%.200s", doc.ID())), &l)
	return err
}
