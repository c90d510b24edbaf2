package vectors

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"

	"github.com/corpuspack/corpuspack/internal/mmap"
	"github.com/corpuspack/corpuspack/internal/view"
)

// A native file is a table's arrays as they lie in memory. docs/formats.md specifies it.
const (
	nativeMagic   = "\x89CPV" // no text starts so
	nativeVersion = 1
	alignment     = 64
)

const (
	settingsSection = iota
	unknownSection
	entriesSection
	slotsSection
	textSection
	matrixSection
	bucketsSection
	sectionCount
)

var sectionNames = [sectionCount]string{"settings", "unknown vector", "keys", "index", "text of the keys", "rows", "subwords"}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

type nativeHeader struct {
	Magic    [4]byte
	Version  uint32
	Sections [sectionCount]struct {
		Size uint64
		CRC  uint32
	}
	_   [32]byte // which makes the header a multiple of the alignment
	CRC uint32
}

type nativeSettings struct {
	Width    int              `json:"width"`
	Lower    bool             `json:"lower,omitempty"`
	Subwords *subwordSettings `json:"subwords,omitempty"`
}

func (s nativeSettings) areValid() bool {
	return 1 <= s.Width && s.Width <= MaxWidth && (s.Subwords == nil || s.Subwords.check() == nil)
}

func padding(size uint64) []byte { return make([]byte, -size%alignment) }

// nativeParts returns the file, header first.
func (t *Table) nativeParts() [][]byte {
	if t.file != nil {
		return [][]byte{t.file.data[:binary.Size(t.file.header)], t.file.data[binary.Size(t.file.header):]}
	}
	sections := [sectionCount][][]byte{
		unknownSection: {view.Bytes(t.unknown)}, entriesSection: {view.Bytes(t.keys.entries)},
		slotsSection: {view.Bytes(t.keys.slots)}, textSection: {t.keys.text}, matrixSection: t.matrix.bytes(),
	}
	settings := nativeSettings{Width: t.matrix.width, Lower: t.lower}
	if t.subwords != nil {
		settings.Subwords = &t.subwords.subwordSettings
		sections[bucketsSection] = t.subwords.buckets.bytes()
	}
	encoded, _ := json.Marshal(settings) // it is only numbers and text
	sections[settingsSection] = [][]byte{encoded}

	h := nativeHeader{Magic: [4]byte([]byte(nativeMagic)), Version: nativeVersion}
	parts := [][]byte{nil}
	for i, section := range sections {
		for _, part := range section {
			h.Sections[i].Size += uint64(len(part))
		}
		for _, part := range append(section, padding(h.Sections[i].Size)) {
			parts = append(parts, part)
			h.Sections[i].CRC = crc32.Update(h.Sections[i].CRC, castagnoli, part)
		}
	}
	header, _ := binary.Append(nil, binary.LittleEndian, &h) // it has a fixed size
	header = header[:len(header)-4]
	parts[0] = binary.LittleEndian.AppendUint32(header, crc32.Checksum(header, castagnoli))
	return parts
}

// Fingerprint returns a hash of the table's content. It is built on checksums, so it is not proof against
// deliberate collisions. It reads the whole table, unless that is a native file, whose header has the checksums.
func (t *Table) Fingerprint() string {
	sum := sha256.Sum256(t.nativeParts()[0])
	return hex.EncodeToString(sum[:16])
}

// A nativeFile has been checked as far as its header and the sizes of its sections.
type nativeFile struct {
	data    []byte
	header  nativeHeader
	offsets [sectionCount + 1]int
	check   func() error // of all the sections, done once
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("the native table is damaged: %s; copy it or convert it again", fmt.Sprintf(format, args...))
}

func loadNativeFile(data []byte) (*nativeFile, error) {
	f := &nativeFile{data: data}
	size, err := binary.Decode(data, binary.LittleEndian, &f.header)
	switch {
	case err != nil:
		return nil, damaged("it ends in its header")
	case f.header.Version != nativeVersion:
		return nil, fmt.Errorf("the native table has version %d, and this build reads version %d; use a newer corpuspack", f.header.Version, nativeVersion)
	case f.header.CRC != crc32.Checksum(data[:size-4], castagnoli):
		return nil, damaged("its header does not match its checksum")
	}
	f.offsets[0] = size
	for i, section := range f.header.Sections {
		left := uint64(len(data) - f.offsets[i])
		if section.Size > left || section.Size+uint64(len(padding(section.Size))) > left {
			return nil, damaged("it is cut short at byte %d, in its %s", len(data), sectionNames[i])
		}
		f.offsets[i+1] = f.offsets[i] + int(section.Size) + len(padding(section.Size))
	}
	if f.offsets[sectionCount] < len(data) {
		return nil, damaged("more follows its end at byte %d", f.offsets[sectionCount])
	}
	return f, cmp.Or(f.checkSection(settingsSection), f.checkSection(unknownSection))
}

func (f *nativeFile) section(i int) []byte {
	end := f.offsets[i] + int(f.header.Sections[i].Size)
	return f.data[f.offsets[i]:end:end]
}

func (f *nativeFile) checkSection(i int) error {
	if crc32.Checksum(f.data[f.offsets[i]:f.offsets[i+1]], castagnoli) != f.header.Sections[i].CRC {
		return damaged("bytes %d to %d, its %s, do not match their checksum", f.offsets[i], f.offsets[i+1], sectionNames[i])
	}
	return nil
}

// table returns a table whose arrays are views of the file.
func (f *nativeFile) table() (*Table, error) {
	var s nativeSettings
	if err := json.Unmarshal(f.section(settingsSection), &s); err != nil || !s.areValid() {
		return nil, damaged("its settings are not valid")
	}
	floats := func(section int) []float32 { return view.As[float32](f.section(section)) }
	t := &Table{
		keys:    keyIndex{view.As[keyEntry](f.section(entriesSection)), view.As[uint32](f.section(slotsSection)), f.section(textSection)},
		matrix:  matrixOf(floats(matrixSection), s.Width),
		unknown: floats(unknownSection), lower: s.Lower, origin: Origin{Format: Native}, file: f,
	}
	if s.Subwords != nil {
		t.subwords = &subwords{*s.Subwords, matrixOf(floats(bucketsSection), s.Width)}
	}
	wholeRows := len(t.unknown) == s.Width && len(floats(matrixSection))%s.Width == 0 && len(floats(bucketsSection))%s.Width == 0
	searchable := len(t.keys.slots) >= max(2*t.Len(), 1) && len(t.keys.text) > 0
	if !wholeRows || !searchable || t.matrix.rows > maxRows || t.subwords != nil && t.SubwordRows() == 0 {
		return nil, damaged("the sizes of its sections do not fit each other")
	}
	keys, rows := t.keys, t.matrix.rows
	f.check = sync.OnceValue(func() error { return f.checkAll(keys, rows) })
	return t, nil
}

func (f *nativeFile) checkAll(keys keyIndex, rows int) error {
	for i := range sectionCount {
		if err := f.checkSection(i); err != nil {
			return err
		}
	}
	filled := 0
	for _, slot := range keys.slots {
		filled += int(min(slot, 1))
	}
	for i, entry := range keys.entries {
		if int(entry.row) >= rows || filled != len(keys.entries) {
			return damaged("key %d has no row, or no place in the index", i+1)
		}
	}
	return nil
}

// Check reads all of a native file, which opening it does not, and compares it with
// its checksums. A table of any other format was checked as it was read.
func (t *Table) Check() error {
	if t.file == nil {
		return nil
	}
	return t.file.check()
}

func loadNative(data []byte, o Options) (*Table, error) {
	f, err := loadNativeFile(data)
	if err != nil {
		return nil, err
	}
	t, err := f.table()
	if err != nil {
		return nil, err
	}
	if err := t.limitRows(o.MaxRows); err != nil {
		return nil, err
	}
	return t, nil
}

func mapNative(path string, o Options) (*Table, error) {
	data, release, err := mmap.Open(path)
	if err != nil {
		return nil, err
	}
	t, err := loadNative(data, o)
	if err != nil {
		return nil, errors.Join(err, release())
	}
	t.release = release
	return t, nil
}

func readNative(r io.Reader, o Options) (*Table, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(data, []byte(nativeMagic)) {
		return nil, errors.New("this is not a native table")
	}
	t, err := loadNative(data, o)
	if err == nil {
		err = t.Check()
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}
