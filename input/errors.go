package input

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"
)

// An Error is a fault in an input file.
type Error struct {
	Path string
	Line int64 // from 1, or 0 if the fault is not on one line
	Err  error // the cause and the remedy
}

func (e *Error) Error() string {
	name := File{Path: e.Path}.String()
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", name, e.Err)
	}
	return fmt.Sprintf("%s: line %d: %v", name, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// checkUTF8 returns an error for the first bad byte of a record that starts on the given line.
func checkUTF8(path string, line int64, record []byte) error {
	if utf8.Valid(record) {
		return nil
	}
	at := 0
	for {
		r, width := utf8.DecodeRune(record[at:])
		if r == utf8.RuneError && width == 1 {
			break
		}
		at += width
	}
	before := record[:at]
	return &Error{path, line + int64(bytes.Count(before, []byte("\n"))), fmt.Errorf(
		"byte %d of the line (0x%02X) is not valid UTF-8; convert the file to UTF-8, for example with iconv",
		at-bytes.LastIndexByte(before, '\n'), record[at])}
}

// checkUTF16 refuses U+FFFD, which is all that the decoder leaves of a broken character.
func checkUTF16(path string, line int64, record []byte) error {
	before, _, found := bytes.Cut(record, []byte(string(utf8.RuneError)))
	if !found {
		return nil
	}
	return &Error{path, line + int64(bytes.Count(before, []byte("\n"))), errors.New(
		"the UTF-16 text is cut or broken here, or holds U+FFFD; convert the file to UTF-8, for example with iconv")}
}
