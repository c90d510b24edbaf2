package huffman

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A DamageError says where a pack or a codebook is not what was written, or that its version is a later one.
type DamageError struct {
	Start, End int64 // the bytes that hold the damage
	Cause      string
	cutShort   bool
}

// Error gives the place, the cause and the remedy.
func (e *DamageError) Error() string {
	return fmt.Sprintf("bytes %d to %d: %s; restore the file from a copy, or run the job that made it again", e.Start, e.End, e.Cause)
}

// Is matches [io.ErrUnexpectedEOF] if the file may be cut short.
func (e *DamageError) Is(target error) bool { return e.cutShort && target == io.ErrUnexpectedEOF }

func damage(start, end int, format string, args ...any) error {
	return &DamageError{Start: int64(start), End: int64(end), Cause: fmt.Sprintf(format, args...)}
}

func cutShort(start, end int, format string, args ...any) error {
	return &DamageError{Start: int64(start), End: int64(end), Cause: fmt.Sprintf(format, args...), cutShort: true}
}

// latestVersion is that of the codebooks that are made. A pack has the version of its codebook.
const latestVersion = 2

// checkStart checks the magic and the version with which both kinds of file begin.
func checkStart(file []byte, magic, kind string) error {
	if !bytes.HasPrefix([]byte(magic), file[:min(len(file), len(magic))]) {
		return damage(0, len(magic), "it does not start with %q, so it is damaged or is not a %s", magic, kind)
	}
	if len(file) < 8 {
		return cutShort(0, len(file), "the %s is cut short", kind)
	}
	if found := binary.LittleEndian.Uint16(file[4:]); found < 1 || found > latestVersion {
		return damage(4, 6, "the %s has version %d and this build reads versions 1 to %d, so it is damaged or needs a newer corpuspack", kind, found, latestVersion)
	}
	return nil
}
