package input

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input/internal/jsonl"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/internal/row"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/internal/tags"
	"github.com/corpuspack/corpuspack/internal/view"
)

func (o Options) labels() labels.Options {
	renames, _ := tags.ParseRenames(o.RenameLabels) // Validate has seen them
	return labels.Options{
		CatsKey: o.CatsKey, EntsKey: o.EntsKey, SpansKey: o.SpansKey, CatsColumns: o.CatsColumns, CatsFromFolder: o.CatsFromFolder,
		Known: o.Labels, Separator: o.LabelSeparator, Renames: renames, UseNames: o.LabelNames, TagNames: o.TagNames, Present: o.presentKeys,
	}
}

// HasCats reports whether documents get categories: from CatsKey, CatsColumns or CatsFromFolder.
func (o Options) HasCats() bool { return o.labels().HasCats() }

// readsLabels reports whether the batch carries labels beside its documents.
func (d *blockDecoder) readsLabels() bool { return d.labelling.Any() || d.options.Format == Labelled }

func (o Options) checkLabels() error {
	for _, key := range slices.Concat(o.labels().Keys(), o.CatsColumns) {
		if key == o.TextKey || key == o.IDKey || key == o.TokensKey && key != "" || slices.Contains(o.TextKeys, key) {
			return fmt.Errorf("%q is the field of the text, the tokens or the id, and cannot hold labels too; name another", key)
		}
	}
	if _, err := tags.ParseRenames(o.RenameLabels); err != nil {
		return fmt.Errorf("--rename-labels: %w", err)
	}
	return o.labels().Validate()
}

// checkFits refuses a record of a format on which an option would have no effect.
func (d *blockDecoder) checkFits(format Format) error {
	switch needsFields := d.needsFields(); {
	case format == IOB && needsFields:
		return errors.New("the file has tokens with tags, which give its entities, and has no fields; leave out the flags that name one, such as --ents-key")
	case needsFields && !format.hasFields():
		return errors.New("plain text and CoNLL-U have no fields to take labels or tokens from; leave out this file, or the flags that name a field, or name the columns of a table with --columns")
	case d.options.SentencesPerDoc > 0 && format != IOB:
		return fmt.Errorf("--sentences-per-doc is for IOB, and this file is taken for %s; leave it out, or pass --input-format iob", format)
	case len(d.labelling.Renames) > 0 && format != IOB && !d.labelling.Any():
		return errors.New("--rename-labels is for the tags of IOB, and for the labels that a flag such as --cats-key or --ents-key reads; add one, or leave it out")
	}
	return nil
}

func (d *blockDecoder) needsFields() bool {
	return d.labelling.NeedsFields() || d.options.TokensKey != ""
}

// isEmptyTable reports whether a record is all of a blank file, in a job that needs fields.
// Such a file has nothing to show its format by, so it is taken for a table without rows, and not for plain text.
func (d *blockDecoder) isEmptyTable(r *rawRecord, data []byte) bool {
	return r.format == Text && d.needsFields() && len(bytes.TrimSpace(data)) == 0
}

// checkFolders refuses, under CatsFromFolder, a file that lies beside the categories' folders and so has no category.
func (o Options) checkFolders(files []File) error {
	if !o.CatsFromFolder {
		return nil
	}
	above := map[string]bool{} // the folders that hold the folder of a file
	for _, file := range files {
		above[storage.Parent(storage.Parent(storage.Absolute(file.Path)))] = true
	}
	for _, file := range files {
		ext, _ := extension(file.Path)
		if above[storage.Parent(storage.Absolute(file.Path))] && !file.Stream && !slices.Contains(archiveExtensions, ext) {
			return fmt.Errorf("%s lies beside the folders of the categories, so it has none; move it, or give a glob such as '%s'", file, storage.Join(storage.Parent(file.Path), "*/*"))
		}
	}
	return nil
}

// takeLabels reads the labels of the record that is being added.
func (d *blockDecoder) takeLabels(r *rawRecord, fields *jsonl.Fields) error {
	record := labels.Record{
		Text: view.String(fields.Text), TextKey: d.options.TextKey, Fields: view.String(fields.Meta),
		Names: r.names, Folder: r.folder, Shortened: d.shortened, LostCRs: r.lostCRs,
	}
	if d.json.Tokenized {
		record.Text, record.Tokens, record.TokenOffsets = d.tokenized.Text(), d.json.Tokens(), d.json.TokenOffsets()
	}
	labelling := d.labelling
	if r.isStream {
		labelling.Present = labelling.Keys() // unseenKeys fails the job if no record has them
	}
	var found document.Labels
	var stored document.Standoff
	var err error
	if d.printed != nil && record.Fields != "" {
		stored, record.Fields, err = d.takePrinted(record)
		fields.Meta = []byte(record.Fields)
	}
	if err == nil {
		found, err = labelling.Read(record)
	}
	if err != nil {
		return err
	}
	found.Stored, found.Path = notReplaced(stored, labelling), r.path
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

// notReplaced returns the stored labels, without the kinds that the options read from fields.
func notReplaced(stored document.Standoff, o labels.Options) document.Standoff {
	if o.HasCats() {
		stored.Cats = nil
	}
	if o.EntsKey != "" {
		stored.Entities, stored.HasEntities = nil, false
	}
	return stored
}

// labelStored reads labels from the metadata of a shard's documents. It keeps the stored labels that those do not replace.
func (b *Block) labelStored(batch *document.Batch) (*document.Batch, error) {
	var all []document.Labels
	var kept []int
	labelling := b.options.labels()
	for i := range batch.Len() {
		doc := batch.Doc(i)
		found, err := labelling.ReadStored(doc.Text(), doc.Meta())
		if waiting := batch.Labels(); waiting != nil {
			found.Stored = notReplaced(waiting[i].Stored, labelling)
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
