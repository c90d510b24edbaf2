package input

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

var replacement = []byte(string(utf8.RuneError))

// checkEncoding refuses or replaces a record's bad bytes, as --invalid says. An error comes with the number of lines before it.
func (d *blockDecoder) checkEncoding(e *entry, data []byte) (mended []byte, lines int, err error) {
	switch {
	case e.decoded && d.options.ReplaceInvalid:
		d.replaced += int64(bytes.Count(data, replacement))
	case e.decoded:
		if before, _, found := bytes.Cut(data, replacement); found {
			return nil, bytes.Count(before, []byte("\n")), errors.New("the text is cut or broken here, is in another encoding, or holds U+FFFD; check --encoding, or pass --invalid replace")
		}
	case utf8.Valid(data):
	case d.options.ReplaceInvalid:
		mended, _ = unicode.UTF8.NewDecoder().Bytes(data) // it has a replacement for anything
		d.replaced += int64(bytes.Count(mended, replacement) - bytes.Count(data, replacement))
		d.shortened = len(mended) < len(data)+int(d.replaced)*(len(replacement)-1)
		return mended, 0, nil
	default:
		lines, err = describeBadByte(e.format, data)
	}
	return data, lines, err
}

func describeBadByte(format Format, data []byte) (lines int, err error) {
	at := 0
	for {
		r, width := utf8.DecodeRune(data[at:])
		if r == utf8.RuneError && width == 1 {
			break
		}
		at += width
	}
	place := fmt.Sprintf("byte %d of the line (0x%02X)", at-bytes.LastIndexByte(data[:at], '\n'), data[at])
	if format == CSV || format == Parquet || format == Arrow || format == Wiki || format == WET || format == JSON {
		before := data[max(at-12, 0):at]
		before = before[bytes.LastIndexByte(before, '"')+1:] // the keys may be ours, and not the file's
		place = fmt.Sprintf("the byte 0x%02X after %q", data[at], bytes.ToValidUTF8(before, nil))
	}
	remedy := "convert the file to UTF-8, or pass --invalid replace"
	if !format.hasFields() || format == CSV || format == Wiki {
		remedy = "pass --encoding with the file's, such as windows-1252, or --invalid replace"
	}
	return bytes.Count(data[:at], []byte("\n")), fmt.Errorf("%s is not valid UTF-8; %s", place, remedy)
}

// escapes match a pair of surrogates, a lone one, or any other escape.
var escapes = regexp.MustCompile(`(?i)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\ud[89a-f][0-9a-f]{2}|\\.`)

// withoutLoneSurrogates replaces the halves of pairs that JSON can spell and UTF-8 cannot.
func withoutLoneSurrogates(json []byte) (mended []byte, count int64) {
	mended = escapes.ReplaceAllFunc(json, func(escape []byte) []byte {
		if len(escape) != len(`\ud800`) {
			return escape
		}
		count++
		return []byte(`\ufffd`)
	})
	return mended, count
}

var errLoneSurrogate = errors.New(`a string has half of a surrogate pair, such as \ud83d alone, which is no character; repair the record, or pass --invalid replace`)
