// Package record is what the readers of all formats have in common.
package record

import (
	"errors"
	"fmt"

	"github.com/corpuspack/corpuspack/document"
)

// A Scanner cuts a file into records. Those of a format with fields are JSON objects,
// whose strings may still have bytes that are not UTF-8.
type Scanner interface {
	// Next returns a record, valid until the next call, and where it starts. After the last one the
	// error is io.EOF. After a [Bad] one the scanner can go on; after any other, the rest is lost.
	Next() ([]byte, Place, error)
}

// A Place is where something is in a file's text, once that is decompressed and decoded.
type Place struct {
	Line int64 // from 1, or 0 if the format has no lines
	Byte int64 // from 0
}

// Bad is the fault of one record.
type Bad struct{ Err error }

func (b Bad) Error() string { return b.Err.Error() }

func (b Bad) Unwrap() error { return b.Err }

// ErrTooLong means that a record is over the scanner's limit.
var ErrTooLong = errors.New("the record is too long")

// ErrTooDeep is the fault of a record whose JSON is nested too deeply to be metadata.
var ErrTooDeep = fmt.Errorf("the record is nested more than %d deep; flatten it", document.MaxMetaDepth)

// ErrCutShort is in the error of a file that ends as it would if its writer had paused. Its text fits into a sentence.
var ErrCutShort = errors.New("cut short")
