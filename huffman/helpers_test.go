package huffman_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/vocab"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A plainToken has each attribute as text, a number's in decimal.
type plainToken struct {
	Text  string
	Space bool
	Attrs map[document.Attr]string
}

type plainDoc struct {
	ID, Meta string
	Tokens   []plainToken
}

func words(id, text string) plainDoc {
	d := plainDoc{ID: id}
	for word := range strings.FieldsSeq(text) {
		d.Tokens = append(d.Tokens, plainToken{Text: word, Space: true})
	}
	return d
}

var allAttrs = []document.Attr{
	document.Norm, document.Lemma, document.POS, document.Tag, document.Dep, document.EntIOB,
	document.EntType, document.Head, document.SentStart, document.EntKBID, document.Morph, document.EntID,
}

func batchOf(docs ...plainDoc) *document.Batch {
	batch, store, t := document.NewBatch(), vocab.NewStringStore(), &document.Tokens{Annotations: map[document.Attr][]uint32{}}
	for _, d := range docs {
		var text strings.Builder
		for _, token := range d.Tokens {
			if text.WriteString(token.Text); token.Space {
				text.WriteByte(' ')
			}
			t.Words, t.Spaces = append(t.Words, store.Add(token.Text)), append(t.Spaces, token.Space)
			for _, attr := range allAttrs {
				var number int32
				if _, _ = fmt.Sscan(token.Attrs[attr], &number); !attr.IsNumber() {
					number = int32(store.Add(token.Attrs[attr]))
				}
				t.Annotations[attr] = append(t.Annotations[attr], uint32(number))
			}
		}
		batch.Append(document.Record{ID: d.ID, Text: text.String(), Meta: d.Meta})
		t.Ends = append(t.Ends, uint32(len(t.Words)))
	}
	t.Lexemes, t.Norms = store.Lexemes(), t.Annotations[document.Norm]
	delete(t.Annotations, document.Norm)
	batch, _ = batch.WithTokens(t).WithAttrs(document.AllAttrs)
	return batch
}

// plain also checks that the tokens spell the text.
func plain(doc document.Doc) plainDoc {
	batch, index := doc.Batch()
	must(0, batch.CheckTokens())
	d, t, text := plainDoc{ID: doc.ID(), Meta: doc.Meta()}, batch.Tokens(), doc.Text()
	start, _ := t.Bounds(index)
	for i, token := range doc.Tokens() {
		p := plainToken{Text: token.Text, Space: token.Space}
		for _, attr := range allAttrs {
			if column := t.Column(attr); column != nil && column[start+i] != 0 {
				if p.Attrs == nil {
					p.Attrs = map[document.Attr]string{}
				}
				if p.Attrs[attr] = fmt.Sprint(int32(column[start+i])); !attr.IsNumber() {
					p.Attrs[attr] = t.Lexemes.Text(column[start+i])
				}
			}
		}
		d.Tokens = append(d.Tokens, p)
		text = strings.TrimPrefix(text, token.Text+map[bool]string{true: " "}[token.Space])
	}
	if text != "" {
		panic("the tokens do not spell " + doc.Text())
	}
	return d
}

func codebookOf(docs ...plainDoc) []byte {
	return must(huffman.CountBatch(batchOf(docs...))).Codebook()
}

func packerOf(docs ...plainDoc) *huffman.Packer { return must(huffman.NewPacker(codebookOf(docs...))) }

func readAll(p *huffman.Packer, pack []byte) (docs []plainDoc, err error) {
	file, err := huffman.Load(pack)
	if err != nil {
		return nil, err
	}
	for batch, err := range file.Batches(p) {
		if err != nil {
			return docs, err
		}
		for doc := range batch.Docs() {
			docs = append(docs, plain(doc))
		}
	}
	return docs, nil
}

// randomDocs draws words by a steep law, each leaning on the one before, so that contexts get codes.
func randomDocs(random *rand.Rand) (docs []plainDoc) {
	rare, density := []string{"é", "日本", " ", "\n", "\x00", "X", strings.Repeat("long", 70)}, random.IntN(4)
	for range random.IntN(1 << random.IntN(6)) {
		d := plainDoc{ID: fmt.Sprint("doc-", random.IntN(20)), Meta: []string{"", `{"é":1}`}[random.IntN(2)]}
		number := 0
		for range random.IntN(1 << random.IntN(9)) {
			number = (number*7 + random.IntN(1<<random.IntN(1+random.IntN(10)))) % 300
			token := plainToken{Text: fmt.Sprint("w", number), Space: random.IntN(5) > 0}
			if random.IntN(20) == 0 {
				token.Text = rare[random.IntN(len(rare))]
			}
			for _, attr := range allAttrs[:4*density] {
				if random.IntN(3) < density {
					if token.Attrs == nil {
						token.Attrs = map[document.Attr]string{}
					}
					token.Attrs[attr] = fmt.Sprint([]int{1 + number%5, -1, -1 << 31, 1 + random.IntN(1e6)}[random.IntN(1+random.IntN(4))])
				}
			}
			d.Tokens = append(d.Tokens, token)
		}
		docs = append(docs, d)
	}
	return docs
}
