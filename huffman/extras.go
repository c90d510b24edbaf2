package huffman

import (
	"encoding/binary"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

// extrasPlace follows those of the attributes in a record.
const extrasPlace = len(attrs)

const (
	unknownSpacesFlag = 1 << iota
	ownUserDataFlag
)

// How a span gives each of its three strings.
const (
	asBefore = iota // as the span before it does
	asText
	asID
)

// appendExtras lays extras out as bytes, which the model for metadata then codes.
func appendExtras(dst []byte, x *document.Extras) []byte {
	number := func(n int) { dst = binary.AppendUvarint(dst, uint64(n)) }
	step := func(from, to int32) { dst = binary.AppendVarint(dst, int64(to-from)) }
	text := func(s string) {
		number(len(s))
		dst = append(dst, s...)
	}
	flags := 0
	if x.UnknownSpaces {
		flags |= unknownSpacesFlag
	}
	if x.OwnUserData {
		flags |= ownUserDataFlag
	}
	number(flags)
	text(x.Cats)
	text(x.UserData)
	number(len(x.SpanGroups))
	for _, group := range x.SpanGroups {
		number(len(group.Keys))
		for _, key := range group.Keys {
			text(key)
		}
		text(group.Name)
		text(group.Attrs)
		number(len(group.Spans))
		var last document.Span
		for _, span := range group.Spans {
			step(last.Start, span.Start)
			step(span.Start, span.End)
			step(last.StartChar, span.StartChar)
			step(span.StartChar, span.EndChar)
			for i, l := range spanStrings(&span) {
				switch {
				case *l == *spanStrings(&last)[i]:
					number(asBefore)
				case l.Text != "":
					number(asText)
					text(l.Text)
				default:
					number(asID)
					dst = binary.AppendUvarint(dst, l.ID)
				}
			}
			last = span
		}
	}
	return dst
}

func spanStrings(s *document.Span) [3]*vocab.Lexeme {
	return [3]*vocab.Lexeme{&s.Label, &s.KBID, &s.ID}
}

// An extrasReader turns broken at the first thing that is wrong, and then reads zeros.
type extrasReader struct {
	rest   []byte
	broken bool
}

func (r *extrasReader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	r.broken = r.broken || size <= 0
	if r.broken {
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

// count reads the number of some things that take a byte each, or more.
func (r *extrasReader) count() int {
	n := r.number()
	r.broken = r.broken || n > uint64(len(r.rest))
	if r.broken {
		return 0
	}
	return int(n)
}

func (r *extrasReader) step(from int32) int32 {
	zigzag := r.number()
	return from + int32(zigzag>>1^-(zigzag&1))
}

func (r *extrasReader) bytes() string {
	size := r.count()
	value := string(r.rest[:size])
	r.rest = r.rest[size:]
	return value
}

func (r *extrasReader) text() string {
	value := r.bytes()
	r.broken = r.broken || !utf8.ValidString(value)
	return value
}

func decodeExtras(data []byte) (x document.Extras, ok bool) {
	r := &extrasReader{rest: data}
	flags := r.number()
	x.UnknownSpaces = flags&unknownSpacesFlag != 0
	x.OwnUserData = flags&ownUserDataFlag != 0
	x.Cats = r.bytes()
	x.UserData = r.bytes()
	for groups := r.count(); groups > 0 && !r.broken; groups-- {
		x.SpanGroups = append(x.SpanGroups, r.spanGroup())
	}
	return x, !r.broken && len(r.rest) == 0 && flags <= unknownSpacesFlag|ownUserDataFlag
}

func (r *extrasReader) spanGroup() (group document.SpanGroup) {
	for range r.count() {
		group.Keys = append(group.Keys, r.text())
	}
	group.Name = r.text()
	group.Attrs = r.bytes()
	var span document.Span
	for spans := r.count(); spans > 0 && !r.broken; spans-- {
		span.Start = r.step(span.Start)
		span.End = r.step(span.Start)
		span.StartChar = r.step(span.StartChar)
		span.EndChar = r.step(span.StartChar)
		for _, l := range spanStrings(&span) {
			switch r.number() {
			case asBefore:
			case asText:
				*l = vocab.NewLexeme(r.text())
			case asID:
				*l = vocab.Lexeme{ID: r.number()}
			default:
				r.broken = true
			}
		}
		group.Spans = append(group.Spans, span)
	}
	return group
}
