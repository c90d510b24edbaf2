package parquet

import (
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/corpuspack/corpuspack/input/internal/record"
)

// A field is a node of the schema, with the leaf columns below it.
type field struct {
	*parquet.Column
	children           []*field
	firstLeaf, endLeaf int
	// Of a list or a map: the repeated node, and of a list, the node that is an element, which may be the same.
	entries, element *field
	format           formatter // of a leaf
}

func newField(column *parquet.Column, leaves []format.SchemaElement) *field {
	f := &field{Column: column}
	if column.Leaf() {
		f.firstLeaf = column.Index()
		f.endLeaf = column.Index() + 1
		f.format = formatterFor(column.Type(), leaves[column.Index()])
		return f
	}
	for _, child := range column.Columns() {
		f.children = append(f.children, newField(child, leaves))
	}
	f.firstLeaf = f.children[0].firstLeaf
	f.endLeaf = f.children[len(f.children)-1].endLeaf
	switch only := f.children[0]; logicalType(column.Type()).(type) {
	case *format.MapType:
		f.entries = only
	case *format.ListType:
		// Older writers leave out the middle level, as the format's rules for backward compatibility describe.
		f.entries, f.element = only, only
		if len(only.children) == 1 && !slices.Contains([]string{"array", column.Name() + "_tuple"}, only.Name()) {
			f.element = only.children[0]
		}
	}
	return f
}

// skipAbsent passes over the next value of a field if that is null or an empty list, and reports whether it did.
func (s *Scanner) skipAbsent(f *field) bool {
	if s.columns[f.firstLeaf][0].DefinitionLevel() >= f.MaxDefinitionLevel() {
		return false
	}
	for leaf := f.firstLeaf; leaf < f.endLeaf; leaf++ {
		s.columns[leaf] = s.columns[leaf][1:]
	}
	return true
}

func (s *Scanner) appendValue(dst []byte, f *field) []byte {
	switch {
	case f.Repeated():
		return s.appendEach(dst, f, "[]", func(dst []byte) []byte { return s.appendPresent(dst, f) })
	case s.skipAbsent(f):
		return append(dst, "null"...)
	default:
		return s.appendPresent(dst, f)
	}
}

// appendEach calls appendOne for each repeat of a field.
func (s *Scanner) appendEach(dst []byte, f *field, brackets string, appendOne func([]byte) []byte) []byte {
	dst = append(dst, brackets[0])
	for more := !s.skipAbsent(f); more; {
		dst = appendOne(dst)
		if rest := s.columns[f.firstLeaf]; len(rest) > 0 && rest[0].RepetitionLevel() == f.MaxRepetitionLevel() {
			dst = append(dst, ',')
		} else {
			more = false
		}
	}
	return append(dst, brackets[1])
}

func (s *Scanner) appendPresent(dst []byte, f *field) []byte {
	switch {
	case f.format != nil:
		dst = f.format(dst, s.columns[f.firstLeaf][0])
		s.columns[f.firstLeaf] = s.columns[f.firstLeaf][1:]
		return dst
	case f.element != nil && f.element == f.entries:
		return s.appendValue(dst, f.entries)
	case f.element != nil:
		return s.appendEach(dst, f.entries, "[]", func(dst []byte) []byte { return s.appendValue(dst, f.element) })
	case f.entries != nil && len(f.entries.children) == 2:
		return s.appendEach(dst, f.entries, "{}", func(dst []byte) []byte {
			start := len(dst)
			dst = s.appendValue(dst, f.entries.children[0])
			if dst[start] != '"' {
				dst = record.AppendString(dst[:start], string(dst[start:]))
			}
			return s.appendValue(append(dst, ':'), f.entries.children[1])
		})
	}
	dst = append(dst, '{')
	for _, child := range f.children {
		dst = s.appendValue(record.AppendKey(dst, child.Name()), child)
	}
	return append(dst, '}')
}
