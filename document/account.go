package document

import (
	"cmp"
	"fmt"
)

// An Account is what reading some input has given besides documents.
type Account struct {
	Skips []Skip
	// Drops are in input order, as [Batch.Drop] enters them.
	Drops []Drop
	// Replaced counts bad bytes and lone surrogates that have become U+FFFD.
	Replaced int64
	// PassedOver counts files and members of archives that are binary, hidden or links.
	PassedOver      int64
	FirstPassedOver string
	Labels          LabelTally
}

// Add enters what came after. It appends to Skips and Drops, so it is not for the account of a batch that has been handed on.
func (a *Account) Add(next Account) {
	a.Skips = append(a.Skips, next.Skips...)
	a.Drops = append(a.Drops, next.Drops...)
	a.Labels.Add(next.Labels)
	a.Replaced += next.Replaced
	a.PassedOver += next.PassedOver
	a.FirstPassedOver = cmp.Or(a.FirstPassedOver, next.FirstPassedOver)
}

// A Skip is a loss: a bad record, or all that is left of a broken file.
type Skip struct {
	File   string `json:"file,omitempty"`   // named as in ids
	Line   int64  `json:"line,omitempty"`   // from 1
	Record int64  `json:"record,omitempty"` // from 1, in a format whose records are not on lines
	Byte   int64  `json:"byte"`             // from 0, in the file's text
	// ID stands in place of those for a document that was read, and could not be tokenized.
	ID    string `json:"id,omitempty"`
	Cause string `json:"cause"`
	// RestOfFile means that an unknown number of records is lost.
	RestOfFile bool `json:"rest_of_file,omitempty"`
}

// String gives the place and the cause.
func (s Skip) String() string {
	if place := cmp.Or(s.Record, s.Line); place > 0 {
		return fmt.Sprintf("%s:%d: %s", s.File, place, s.Cause)
	}
	return cmp.Or(s.File, s.ID) + ": " + s.Cause
}
