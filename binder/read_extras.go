package binder

import (
	"cmp"
	"fmt"

	"github.com/corpuspack/corpuspack/document"
)

// plainEntries are those of a document that has nothing special in a column. Most documents have them, so they are not decoded.
var plainEntries = [columnCount]string{catsColumn: emptyMap, flagsColumn: knownSpaces, spanGroupsColumn: "\xc4\x01" + string(noSpanGroups)}

// hasSpecial reports whether the next document has an entry in a column that needs decoding. It passes over a plain one.
func (r *reader) hasSpecial(c column) bool {
	if r.doc >= r.columns[c].entries {
		return false
	}
	plain := plainEntries[c]
	if next, _ := r.cursors[c].Peek(len(plain)); string(next) != plain { // the decoder meets any fault again
		return true
	}
	_, _ = r.cursors[c].Discard(len(plain))
	return false
}

// readExtras returns the next document without its text. The record is valid until the next.
func (r *reader) readExtras() (record document.Record, x document.Extras, err error) {
	if r.hasSpecial(flagsColumn) {
		x.UnknownSpaces, err = r.entries[flagsColumn].hasUnknownSpaces()
	}
	if err == nil && r.detail == document.Everything {
		err = r.readLabels(&x)
	}
	r.entry = r.entry[:0]
	if err == nil && r.doc < r.columns[userDataColumn].entries {
		r.entry, err = r.entries[userDataColumn].bytes(r.entry)
	}
	if err != nil {
		return record, x, err
	}
	record, hasID := r.userData.read(r.entry)
	// What the id and the metadata would give anyway is not kept twice.
	if r.detail == document.Everything && (!hasID || !r.userData.isAllOf(record, r.entry)) {
		x.OwnUserData, x.UserData = true, string(r.entry)
	}
	if !hasID && r.name != "" {
		record.ID = fmt.Sprint(r.name, ":", r.doc+1)
	}
	return record, x, checkMap("its user data", x.UserData)
}

func (r *reader) readLabels(x *document.Extras) (err error) {
	if r.hasSpecial(catsColumn) {
		r.entry, err = r.entries[catsColumn].raw(r.entry[:0])
		x.Cats = string(r.entry)
		err = cmp.Or(err, checkMap("its cats", x.Cats))
	}
	if err != nil || !r.hasSpecial(spanGroupsColumn) {
		return err
	}
	if r.entry, err = r.entries[spanGroupsColumn].bytes(r.entry[:0]); err == nil {
		x.SpanGroups, err = decodeSpanGroups(r.entry, r.strings)
	}
	if err != nil {
		return fmt.Errorf("its span groups cannot be read (%w)", err)
	}
	return nil
}

func (d *decoder) hasUnknownSpaces() (unknown bool, err error) {
	err = d.eachField(func(key string) (err error) {
		if key != "has_unknown_spaces" {
			return d.skip(0)
		}
		unknown, err = d.DecodeBool()
		return err
	})
	if err != nil {
		return false, fmt.Errorf("its flags cannot be read (%w)", err)
	}
	return unknown, nil
}
