package doctest

import (
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

// StoredInVersion1 returns the documents of the golden DocBin and pack, which have
// every attribute and every kind of extra. Like those files, they never change.
func StoredInVersion1() *document.Batch {
	b := document.NewBuilder()
	for _, t := range []struct {
		document.Token
		lemma, pos, tag, dep, morph, entity, kbID, entID string
		iob, head, sentStart                             int
	}{
		{document.Token{Text: "Ada", Space: true}, "Ada", "PROPN", "NNP", "compound", "Number=Sing", "PERSON", "Q7259", "ada", document.IOBBegin, 1, 1},
		{document.Token{Text: "Lovelace", Space: true}, "lovelace", "PROPN", "NNP", "nsubj", "Number=Sing", "PERSON", "Q7259", "ada", document.IOBInside, 1, -1},
		{document.Token{Text: "ca", Norm: "can"}, "can", "AUX", "MD", "ROOT", "VerbForm=Fin", "", "", "", document.IOBOutside, 0, -1},
		{document.Token{Text: "n’t", Norm: "not"}, "not", "PART", "RB", "neg", "", "", "", "", 0, -1, 0},
	} {
		b.Add(t.Token)
		b.Set(document.Lemma, t.lemma)
		b.Set(document.POS, t.pos)
		b.Set(document.Tag, t.tag)
		b.Set(document.Dep, t.dep)
		b.Set(document.Morph, t.morph)
		b.Set(document.EntType, t.entity)
		b.Set(document.EntKBID, t.kbID)
		b.Set(document.EntID, t.entID)
		b.SetNumber(document.EntIOB, t.iob)
		b.SetNumber(document.Head, t.head)
		b.SetNumber(document.SentStart, t.sentStart)
	}
	name := document.Span{End: 2, EndChar: 12, Label: vocab.NewLexeme("NAME"), KBID: vocab.NewLexeme("Q7259"), ID: vocab.Lexeme{ID: 1 << 60}}
	verb := document.Span{Start: 2, End: 4, StartChar: 13, EndChar: 18, Label: name.Label}
	b.End("annotated", `{"year":1843,"score":0.5,"again":["and again and again and again and again",null,true]}`, document.Extras{
		Cats:       "\x81\xa4good\xcb\x3f\xf0\x00\x00\x00\x00\x00\x00",
		SpanGroups: []document.SpanGroup{{Keys: []string{"sc", "other"}, Name: "sc", Attrs: "\x81\xa1a\x01", Spans: []document.Span{name, verb}}},
	})

	b.End("empty", "", document.Extras{})

	b.Add(document.Token{Text: "Ada", Space: true})
	b.Add(document.Token{Text: "日本", Space: true})
	b.End("own", "", document.Extras{UnknownSpaces: true, OwnUserData: true, UserData: "\x82\xa2id\xa3own\xa3raw\xc4\x01\xff"})
	return b.Batch()
}
