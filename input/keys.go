package input

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/corpuspack/corpuspack/input/internal/jsonl"
	"github.com/corpuspack/corpuspack/internal/labels"
)

// Annotation tools leave a field out where a text has no labels. A misspelled key looks the same,
// so a record may lack one only if another record has it.

// maxKeySearch is how many records may come before the first that has a key. It keeps the refusal of a misspelled one quick.
const maxKeySearch = 100_000

// findKeys notes the keys of labels that some record has. It reads no further than it must, and leaves streams to [unseenKeys].
func (p *Plan) findKeys(ctx context.Context, files []File) error {
	o := p.Options
	missing, searched := o.labels().Keys(), 0
	if len(missing) == 0 {
		return nil
	}
	o.SkipErrors, o.Limit, o.SplitSize = true, 0, 1 // which makes each record a block
	files = slices.DeleteFunc(slices.Clone(files), func(f File) bool { return f.Stream })
	for block, err := range (Split{options: o, Files: files}).allBlocks(ctx) {
		if err != nil {
			return err
		}
		if searched == 0 && len(block.records) > 0 && block.records[0].loss == nil {
			p.Warnings = append(p.Warnings, o.unusedNames(block.records[0].entry)...)
		}
		for fields := range block.fields() {
			p.Options.presentKeys = append(p.Options.presentKeys, takeKeys(&missing, fields)...)
		}
		if searched += max(len(block.records), 1); len(missing) == 0 || searched >= maxKeySearch {
			break
		}
	}
	return nil
}

// unusedNames warns of labels that stay numbers, though the file's schema names them.
func (o Options) unusedNames(e *entry) (warnings []string) {
	for _, key := range slices.Compact([]string{o.CatsKey, o.EntsKey + ".label", o.SpansKey + ".label"}) {
		if names := e.names[key]; len(names) > 0 && !o.LabelNames && len(o.RenameLabels) == 0 {
			warnings = append(warnings, fmt.Sprintf("the labels in %q are numbers, which %s names %.200s; to get the names, pass --label-names", key, e.path, firstFew(names)))
		}
	}
	return warnings
}

// fields yields the JSON object of each record that has one, or the metadata of each stored document.
func (b *Block) fields() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i := 0; b.stored != nil && i < b.stored.Len(); i++ {
			if !yield([]byte(b.stored.Doc(i).Meta())) {
				return
			}
		}
		start := 0
		for _, r := range b.records {
			if r.loss == nil && r.format.hasFields() && !yield(b.data[start:r.end]) {
				return
			}
			start = r.end
		}
	}
}

// takeKeys removes from a list the keys that a record has, and returns them.
func takeKeys(keys *[]string, fields []byte) (taken []string) {
	fields = jsonl.WithNulls(fields)
	*keys = slices.DeleteFunc(*keys, func(key string) bool {
		has := labels.Has(fields, key)
		if has {
			taken = append(taken, key)
		}
		return has
	})
	return taken
}

// unseenKeys does for a stream, as it is read, what [Plan.findKeys] does for files beforehand. The zero value misses no key.
type unseenKeys struct {
	file          File
	keys          []string
	records, most int64
}

func (o Options) watchKeys(file File) unseenKeys {
	if !file.Stream {
		return unseenKeys{}
	}
	u := unseenKeys{file: file, most: maxKeySearch}
	u.keys = slices.DeleteFunc(o.labels().Keys(), func(key string) bool { return slices.Contains(o.presentKeys, key) })
	if o.Limit > 0 && !o.SkipErrors { // otherwise the limit does not tell how many records are read
		u.most = min(u.most, o.Limit)
	}
	return u
}

// note looks for the keys in the next record. It fails if one is still missing after u.most records.
func (u *unseenKeys) note(fields []byte) error {
	if len(u.keys) == 0 {
		return nil
	}
	takeKeys(&u.keys, fields)
	if u.records++; u.records < u.most {
		return nil
	}
	return u.err()
}

// err reports a key that no record had. It is no [*Error], which could be skipped, because the records have been passed on.
func (u *unseenKeys) err() error {
	if len(u.keys) == 0 || u.records == 0 {
		return nil
	}
	return fmt.Errorf("%s: there is no field %q in any of the %d records that were read; name the one that holds the labels", u.file, u.keys[0], u.records)
}
