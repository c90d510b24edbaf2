package input

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input/internal/iob"
	"github.com/corpuspack/corpuspack/input/internal/jsonl"
	"github.com/corpuspack/corpuspack/input/internal/plaintext"
	"github.com/corpuspack/corpuspack/internal/conllu"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/internal/row"
	"github.com/corpuspack/corpuspack/internal/view"
)

// A blockDecoder makes a batch of a block's records, which are all raw or all tokenized.
type blockDecoder struct {
	options   Options
	labelling labels.Options
	json      jsonl.Decoder
	tagged    iob.Reader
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

// firstDocuments decodes records until it has the wanted number of documents, or the block ends.
func (b *Block) firstDocuments(wanted int64) (*document.Batch, error) {
	if b.stored != nil {
		return b.firstStored(wanted)
	}
	o := b.options
	d := &blockDecoder{options: o, labelling: o.labels()}
	d.json = jsonl.Decoder{
		TextKey: o.TextKey, IDKey: o.IDKey, JoinedKeys: o.TextKeys, TokensKey: o.TokensKey,
		NoMeta: o.NoMeta && !d.readsLabels(), Tokenized: b.kind == tokenLists,
	}
	d.tagged.Renames = d.labelling.Renames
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
		} else if d.isEmptyTable(r, b.data[start:r.end]) {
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

// add decodes a record into the batch. A bad record leaves the batch as it was.
func (d *blockDecoder) add(r *rawRecord, data []byte) *Error {
	labelled := len(d.labels)
	fault := d.decode(r, data)
	if fault != nil && d.tokenized != nil {
		d.tokenized.Abandon()
		d.labels = d.labels[:labelled]
	}
	return fault
}

func (d *blockDecoder) decode(r *rawRecord, data []byte) *Error {
	d.replaced, d.shortened = 0, false
	data, lines, err := d.checkEncoding(r.entry, data)
	if err != nil {
		return r.fault(int64(lines), err)
	}
	if err := d.checkFits(r.format); err != nil {
		return r.fault(0, err)
	} else if r.format == CoNLLU || r.format == IOB {
		return d.decodeAnnotated(r, data)
	}
	fields := jsonl.Fields{Text: data}
	if r.format != Text {
		d.json.InArray = r.format == JSON
		fields, err = d.decodeJSON(bytes.TrimPrefix(data, []byte("\ufeff"))) // files that have been joined keep their marks
	}
	var extras document.Extras
	if err == nil && d.json.Tokenized {
		extras, err = d.json.AddTokens(d.tokenized)
	}
	if err == nil && d.readsLabels() {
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

// decodeAnnotated decodes CoNLL-U or IOB, whose annotations come with their tokens.
func (d *blockDecoder) decodeAnnotated(r *rawRecord, data []byte) *Error {
	if d.readsLabels() {
		if err := d.takeLabels(r, &jsonl.Fields{}); err != nil {
			return r.fault(0, err)
		}
	}
	id := view.String(d.deriveID(r))
	if r.format == CoNLLU {
		o := conllu.Options{ID: id, NoMeta: d.options.NoMeta, Entities: r.entities || conllu.HasEntityTags(data)}
		if err := conllu.Read(d.tokenized, view.String(data), o); err != nil {
			return r.fault(err.Line, err.Err)
		}
		return nil
	}
	if lines, err := d.tagged.Read(d.tokenized, r.layout, view.String(data)); err != nil {
		return r.fault(lines, err)
	}
	d.tokenized.End(id, "", document.Extras{UnknownSpaces: true})
	return nil
}

// decodeJSON decodes a record, and applies --invalid to lone surrogates. It looks for those only in a record that has failed.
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
