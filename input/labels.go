package input

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input/internal/jsonl"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/internal/row"
	"github.com/corpuspack/corpuspack/internal/view"
)

var errNoFields = errors.New("plain text and CoNLL-U have no fields to take labels from; leave out this file, or --cats-key and --ents-key")

func (o Options) labels() labels.Options {
	return labels.Options{CatsKey: o.CatsKey, EntsKey: o.EntsKey, Known: o.Labels}
}

// readsLabels reports whether labels are taken from the fields of records.
func (o Options) readsLabels() bool { return o.labels().Any() || o.Format == Labelled }

func (o Options) checkLabels() error {
	for _, key := range []string{o.CatsKey, o.EntsKey} {
		if key == o.TextKey || key == o.IDKey {
			return fmt.Errorf("%q is the field of the text or the id, and cannot hold labels too; name another", key)
		}
	}
	return o.labels().Validate()
}

// isEmptyTable reports whether a record is all of a blank file, in a job that needs fields.
// Such a file has nothing to show its format by, so it is taken for a table without rows, and not for plain text.
func (o Options) isEmptyTable(r *rawRecord, data []byte) bool {
	return r.format == Text && o.labels().Any() && len(bytes.TrimSpace(data)) == 0
}

// takeLabels finds those of the record that is being added.
func (d *blockDecoder) takeLabels(r *rawRecord, fields *jsonl.Fields) error {
	record := labels.Record{Text: view.String(fields.Text), Fields: view.String(fields.Meta), Shortened: d.shortened, LostCRs: r.lostCRs}
	if d.json.Tokenized {
		record.Text, record.Tokens = d.tokenized.Text(), d.json.Tokens()
	}
	var found document.Labels
	var stored document.Standoff
	var err error
	if d.printed != nil && record.Fields != "" {
		stored, record.Fields, err = d.takePrinted(record)
		fields.Meta = []byte(record.Fields)
	}
	if err == nil {
		found, err = d.options.labels().Read(record)
	}
	if err != nil {
		if d.json.Tokenized {
			d.tokenized.Abandon()
		}
		return err
	}
	found.Stored, found.Path = d.options.notReplaced(stored), r.path
	found.Place = document.Skip{File: r.name, Line: r.Line, Record: r.number, Byte: r.Byte}
	d.labels = append(d.labels, found)
	if d.options.NoMeta {
		fields.Meta = nil
	}
	return nil
}

// takePrinted divides a record's fields into the labels that cat has printed, and the metadata.
func (d *blockDecoder) takePrinted(record labels.Record) (_ document.Standoff, meta string, err error) {
	var r row.Row
	if err = d.printed.Decode([]byte(record.Fields), &r); err == nil {
		r.Text = record.Text
		err = r.CheckLabels()
	}
	if err != nil {
		err = fmt.Errorf("%w; correct it, or leave out --input-format %s if cat has not printed this file", err, Labelled)
	}
	return r.Labels, r.Meta, err
}

// notReplaced returns the stored labels that no field takes the place of.
func (o Options) notReplaced(stored document.Standoff) document.Standoff {
	if o.CatsKey != "" {
		stored.Cats = nil
	}
	if o.EntsKey != "" {
		stored.Entities, stored.HasEntities = nil, false
	}
	return stored
}

// labelStored finds labels in the metadata of a shard's documents, and notes where those are that were stored with them.
func (b *Block) labelStored(batch *document.Batch) (*document.Batch, error) {
	var all []document.Labels
	var kept []int
	for i := range batch.Len() {
		doc := batch.Doc(i)
		found, err := b.options.labels().ReadStored(doc.Text(), doc.Meta())
		if waiting := batch.Labels(); waiting != nil {
			found.Stored = b.options.notReplaced(waiting[i].Stored)
		}
		found.Path = b.shard.path
		found.Place = document.Skip{File: b.shard.name, ID: strings.Clone(doc.ID())}
		switch {
		case err == nil:
			all = append(all, found)
			kept = append(kept, i)
		case b.options.SkipErrors:
			found.Place.Cause = err.Error()
			batch.Account.Skips = append(batch.Account.Skips, found.Place)
		default:
			return nil, &Error{Path: b.shard.path, Err: fmt.Errorf("document %q: %w", doc.ID(), err)}
		}
	}
	return batch.Select(kept).WithLabels(all), nil
}
