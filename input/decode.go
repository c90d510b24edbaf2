package input

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input/internal/jsonl"
	"github.com/corpuspack/corpuspack/input/internal/plaintext"
	"github.com/corpuspack/corpuspack/internal/conllu"
	"github.com/corpuspack/corpuspack/internal/row"
	"github.com/corpuspack/corpuspack/internal/view"
)

// A blockDecoder makes a batch of a block's records, which are all raw or all tokenized.
type blockDecoder struct {
	options   Options
	json      jsonl.Decoder
	printed   *row.Decoder // of labels as cat prints them, or nil
	raw       *document.Batch
	tokenized *document.Builder
	labels    []document.Labels
	derivedID []byte
	replaced  int64 // in the present record
	shortened bool  // one of those replacements is for several bytes
}

// Batch decodes the block. Unless errors are skipped, the error is an [*Error] for its first bad record.
func (b *Block) Batch() (*document.Batch, error) {
	if b.decoded == nil {
		return b.firstDocuments(math.MaxInt64)
	}
	b.decoded.Position = b.position
	return b.decoded, nil
}

// firstDocuments decodes until it has so many.
func (b *Block) firstDocuments(wanted int64) (*document.Batch, error) {
	if b.stored != nil {
		return b.firstStored(wanted)
	}
	o := b.options
	d := &blockDecoder{options: o, json: jsonl.Decoder{TextKey: o.TextKey, IDKey: o.IDKey, NoMeta: o.NoMeta && !o.readsLabels(), Tokenized: b.kind == tokenLists}}
	if o.Format == Labelled {
		d.printed = row.NewDecoder(row.AllLabels)
	}
	if b.kind == rawText {
		d.raw = &document.Batch{}
		d.raw.Grow(len(b.data))
	} else {
		d.tokenized = document.NewBuilder()
	}
	var account document.Account
	origins := make([]document.Origin, 0, min(wanted, int64(len(b.records))))
	for i, start := 0, 0; i < len(b.records) && wanted > 0; i, start = i+1, b.records[i].end {
		r := &b.records[i]
		if r.loss != nil {
			account.Add(r.loss.account)
		} else if o.isEmptyTable(r, b.data[start:r.end]) {
			continue
		} else if err := d.add(r, b.data[start:r.end]); err == nil {
			account.Replaced += d.replaced
			origins = append(origins, document.Origin{Path: r.path, File: r.name, Line: r.Line, Record: r.number, Byte: r.Byte})
			wanted--
		} else if o.SkipErrors {
			account.Skips = append(account.Skips, err.skip(r.name, false))
		} else {
			return nil, err
		}
	}
	batch := d.raw
	if b.kind != rawText {
		batch, _ = d.tokenized.Batch().WithAttrs(b.kind.attrs())
	}
	batch = batch.WithLabels(d.labels).WithOrigins(origins)
	batch.Position, batch.Account = b.position, account
	return batch, nil
}

func (b *Block) firstStored(wanted int64) (_ *document.Batch, err error) {
	placed := *b.stored.Slice(0, int(min(wanted, int64(b.stored.Len()))))
	placed.Position = b.position
	batch := placed.WithOrigins(slices.Repeat([]document.Origin{{Path: b.shard.path, File: b.shard.name}}, placed.Len()))
	if b.options.labels().Any() || batch.Labels() != nil {
		batch, err = b.labelStored(batch)
	}
	if err == nil && b.options.NoMeta {
		batch = batch.WithoutMeta()
	}
	return batch, err
}

func (d *blockDecoder) add(r *rawRecord, data []byte) *Error {
	d.replaced, d.shortened = 0, false
	data, lines, err := d.mend(r.entry, data)
	if err != nil {
		return r.fault(int64(lines), err)
	}
	labelled := d.options.readsLabels()
	if labelled && (r.format == CoNLLU || r.format == Text) {
		return r.fault(0, errNoFields)
	} else if r.format == CoNLLU {
		o := conllu.Options{ID: view.String(d.deriveID(r)), NoMeta: d.options.NoMeta, Entities: r.entities || conllu.HasEntityTags(data)}
		if err := conllu.Read(d.tokenized, view.String(data), o); err != nil {
			d.tokenized.Abandon()
			return r.fault(err.Line, err.Err)
		}
		return nil
	}
	fields := jsonl.Fields{Text: data}
	if r.format != Text {
		fields, err = d.decodeJSON(bytes.TrimPrefix(data, []byte("\ufeff"))) // files that have been joined keep their marks
	}
	var extras document.Extras
	if err == nil && d.json.Tokenized {
		extras, err = d.json.AddTokens(d.tokenized)
	}
	if err == nil && labelled {
		err = d.takeLabels(r, &fields)
	}
	if err != nil {
		return r.fault(0, err)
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

// decodeJSON looks for lone surrogates only in a record that has failed.
func (d *blockDecoder) decodeJSON(data []byte) (jsonl.Fields, error) {
	fields, err := d.json.Decode(data)
	if err == nil {
		return fields, nil
	}
	mended, count := withoutLoneSurrogates(data)
	if count == 0 {
		return fields, err
	}
	if fields, err = d.json.Decode(mended); err == nil && !d.options.ReplaceInvalid {
		err = errLoneSurrogate
	}
	d.replaced += count
	return fields, err
}

func (d *blockDecoder) deriveID(r *rawRecord) []byte {
	d.derivedID = append(d.derivedID[:0], r.name...)
	if d.options.unit(r.format) != plaintext.File {
		d.derivedID = strconv.AppendInt(append(d.derivedID, ':'), cmp.Or(r.number, r.Line), 10)
	}
	return d.derivedID
}
