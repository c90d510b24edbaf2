package input

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/spill"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// ErrNoDocuments means that a job has read all its input, and found no text.
var ErrNoDocuments = errors.New("no documents were found, or only empty ones; check the input")

// An Error is a fault in an input file.
type Error struct {
	Path   string // for a member of an archive, that of the archive and its own
	Line   int64  // from 1, or 0 if the fault is not on a line
	Record int64  // from 1, in a format whose records are not on lines; else 0
	Byte   int64  // where the record starts in the file's text, from 0
	Err    error  // the cause and the remedy
}

// Error names the file, the place, the cause and the remedy.
func (e *Error) Error() string {
	name := File{Path: e.Path}.String()
	switch {
	case e.Line > 0 && e.Record > 0:
		return fmt.Sprintf("%s: record %d, at line %d: %v", name, e.Record, e.Line, e.Err)
	case e.Line > 0:
		return fmt.Sprintf("%s: line %d: %v", name, e.Line, e.Err)
	case e.Record > 0:
		return fmt.Sprintf("%s: record %d: %v", name, e.Record, e.Err)
	default:
		return fmt.Sprintf("%s: %v", name, e.Err)
	}
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

func (e *Error) skip(name string, rest bool) document.Skip {
	return document.Skip{File: name, Line: e.Line, Record: e.Record, Byte: e.Byte, Cause: asText(e.Err.Error()), RestOfFile: rest}
}

// IsDataError reports whether an error is one that [Options].SkipErrors would pass over.
// A fault of the machine is not, since the same input might be read whole the next time.
func IsDataError(err error) bool {
	_, isInput := errors.AsType[*Error](err)
	return isInput && !isSystemError(err)
}

// isSystemError reports whether an error comes from the disk, the store or a cancellation, or from a file that has changed.
func isSystemError(err error) bool {
	_, fromDisk := errors.AsType[*fs.PathError](err)
	_, fromSystem := errors.AsType[syscall.Errno](err)
	passing := []error{errChanged, storage.ErrChanged, storage.ErrStore, spill.Err, context.Canceled}
	return fromDisk || fromSystem || slices.ContainsFunc(passing, func(target error) bool { return errors.Is(err, target) })
}
