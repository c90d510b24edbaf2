package input

import (
	"strconv"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input/internal/jsonl"
	"github.com/corpuspack/corpuspack/input/internal/plaintext"
	"github.com/corpuspack/corpuspack/internal/conllu"
	"github.com/corpuspack/corpuspack/internal/view"
)

// A blockDecoder makes a batch of a block's records, which are all raw or all tokenized.
type blockDecoder struct {
	options   Options
	json      jsonl.Decoder
	raw       *document.Batch
	tokenized *document.Builder
	derivedID []byte
}

// Batch decodes the block. The error is an [*Error] for its first bad record.
func (b *Block) Batch() (*document.Batch, error) {
	if b.stored != nil {
		placed := *b.stored
		placed.Position = b.position
		return &placed, nil
	}
	o, kind := b.options, b.kind()
	d := &blockDecoder{options: o, json: jsonl.Decoder{TextKey: o.TextKey, IDKey: o.IDKey, NoMeta: o.NoMeta, Tokenized: kind == tokenLists}}
	if kind == rawText {
		d.raw = &document.Batch{}
		d.raw.Grow(len(b.data))
	} else {
		d.tokenized = document.NewBuilder()
	}
	start := 0
	for _, r := range b.records {
		if err := d.add(r, b.data[start:r.end]); err != nil {
			return nil, err
		}
		start = r.end
	}
	batch := d.raw
	if kind != rawText {
		batch, _ = d.tokenized.Batch().WithAttrs(kind.attrs())
	}
	batch.Position = b.position
	return batch, nil
}

func (d *blockDecoder) add(r rawRecord, data []byte) (err error) {
	if err := checkUTF8(r.file.Path, r.line, data); err != nil {
		return err
	}
	if r.format == CoNLLU {
		o := conllu.Options{ID: view.String(d.deriveID(r)), NoMeta: d.options.NoMeta, Entities: r.entities || conllu.HasEntityTags(data)}
		if err := conllu.Read(d.tokenized, view.String(data), o); err != nil {
			return &Error{r.file.Path, r.line + err.Line, err.Err}
		}
		return nil
	}
	fields := jsonl.Fields{Text: data}
	if r.format == JSONL {
		fields, err = d.json.Decode(data)
	}
	var extras document.Extras
	if err == nil && d.json.Tokenized {
		extras, err = d.json.AddTokens(d.tokenized)
	}
	if err != nil {
		return &Error{r.file.Path, r.line, err}
	}
	if !fields.HasID {
		fields.ID = d.deriveID(r)
	}
	if d.json.Tokenized {
		d.tokenized.End(view.String(fields.ID), view.String(fields.Meta), extras)
	} else {
		d.raw.Append(document.Record{ID: view.String(fields.ID), Text: view.String(fields.Text), Meta: view.String(fields.Meta)})
	}
	return nil
}

func (d *blockDecoder) deriveID(r rawRecord) []byte {
	d.derivedID = append(d.derivedID[:0], r.file.Name...)
	if d.options.unit(r.format) != plaintext.File {
		d.derivedID = strconv.AppendInt(append(d.derivedID, ':'), r.line, 10)
	}
	return d.derivedID
}
