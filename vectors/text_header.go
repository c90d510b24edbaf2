package vectors

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// sampleBytes holds at least a header and a row of the greatest width.
	sampleBytes = 512 << 10
	sampleLines = 32
)

// readText reads the formats that start with a line of text, of which word2vec's binary is one.
func (l *loader) readText(text io.Reader) error {
	in := bufio.NewReaderSize(text, sampleBytes)
	sample, err := in.Peek(sampleBytes)
	body := bytes.TrimLeft(sample, " \t\r\n")
	if err != nil && !isEnd(err) && bytes.Count(body, []byte("\n")) < 2 {
		return err // after two lines or more, the error is left to be reported with its row
	} else if len(body) == 0 {
		return errNoVectors
	}
	firstLine, body, _ := bytes.Cut(body, []byte("\n"))
	syntax := newRowSyntax(l.Options)
	h, isHeader := parseHeader(firstLine)
	if l.Format == "" && isHeader && h.floret == nil && h.width != 1 {
		isHeader = !areWordsWithCounts(firstLines(body))
	}
	if !isHeader || l.Format == GloVe {
		return l.readHeadless(in, sample, syntax)
	}

	format := cmp.Or(l.Format, Word2Vec)
	if h.floret != nil {
		format = Floret
	} else if l.Format == "" && !looksLikeText(body, syntax) {
		format = Word2VecBinary
	}
	if err := l.beginWithHeader(format, h); err != nil {
		return fmt.Errorf("the header %.60q: %w", trimLine(firstLine), err)
	}
	headerLines := bytes.Count(sample[:len(sample)-len(body)], []byte("\n"))
	_, _ = in.Discard(len(sample) - len(body)) // they are in the buffer
	if format == Word2VecBinary {
		return l.readWord2VecBinary(in)
	}
	syntax.width = h.width
	if err := syntax.checkSample(firstLines(body)); err != nil {
		return err
	}
	syntax.singleSpaced = l.Delimiter == 0 && areSingleSpaced(firstLines(body))
	return l.readRows(in, syntax, int64(headerLines))
}

func (l *loader) readHeadless(in io.Reader, sample []byte, syntax *rowSyntax) error {
	if l.Format != "" && l.Format != GloVe {
		return fmt.Errorf("the first line is not the header that the format %s has", l.Format)
	}
	if bytes.HasPrefix(sample, []byte("version https://git-lfs")) {
		return errors.New("this is a Git LFS pointer, not the table; fetch that with git lfs pull")
	}
	lines := firstLines(sample)
	if syntax.width == 0 {
		syntax.width = syntax.inferWidth(lines)
	}
	if syntax.width == 0 {
		return fmt.Errorf("this is not a vector table in a known format: it starts %.40q; as text, a row is a word and its numbers, with spaces or tabs between them and a point for decimals", sample)
	}
	if err := l.begin(GloVe, syntax.width); err != nil {
		return fmt.Errorf("row 1: %w", err)
	}
	if namesColumns(lines, syntax) {
		return errors.New("line 1 numbers the columns, as pandas does, and is not a vector; remove it")
	}
	if err := syntax.checkSample(lines); err != nil {
		return err
	}
	return l.readRows(in, syntax, 0)
}

// namesColumns reports whether the first line is like "word 0 1 2", above rows of fractions.
func namesColumns(lines [][]byte, syntax *rowSyntax) bool {
	values := make([]float32, syntax.width)
	if len(lines) < 2 || len(values) < 3 || fraction.Match(lines[0]) || !fraction.Match(lines[1]) {
		return false
	}
	_, err := syntax.parse(lines[0], values)
	for i, value := range values {
		if value != float32(i) {
			return false
		}
	}
	return err == nil
}

// firstLines returns some lines that are not blank, trimmed.
func firstLines(sample []byte) (lines [][]byte) {
	for line := range bytes.Lines(sample) {
		mayBeCut := !bytes.HasSuffix(line, []byte("\n")) && len(sample) > sampleBytes/2 // by the end of the sample
		if len(lines) == sampleLines || mayBeCut && len(lines) > 0 {
			break
		}
		line = trimLine(line)
		if len(line) > 0 {
			lines = append(lines, line)
		}
	}
	return lines
}

// areWordsWithCounts reports whether lines are like "1990 5", which is then a row too, and not a header.
func areWordsWithCounts(lines [][]byte) bool {
	return len(lines) > 0 && !slices.ContainsFunc(lines, func(line []byte) bool {
		fields := bytes.Fields(line)
		return len(fields) != 2 || !isWhole(fields[1]) || !bytes.HasPrefix(line, fields[0])
	})
}

// looksLikeText tells rows of text, even faulty ones, from the raw floats of word2vec's binary format.
func looksLikeText(body []byte, syntax *rowSyntax) bool {
	lines, numbered := firstLines(body), 0
	for _, line := range lines {
		if _, trailing := syntax.countValues(line); trailing > 0 && bytes.IndexByte(line, 0) < 0 {
			numbered++
		}
	}
	isBinary := func(r rune) bool { return r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) }
	return 2*numbered >= len(lines) || !bytes.ContainsFunc(bytes.Join(lines, nil), isBinary)
}

// A header is "rows width", which floret follows with its settings.
type header struct {
	rows   int64
	width  int
	floret *subwordSettings
}

func parseHeader(line []byte) (h header, ok bool) {
	const floretFields = 8
	fields := strings.Fields(string(line[:min(len(line), 1000)]))
	if len(fields) != 2 && len(fields) != floretFields {
		return h, false
	}
	var n [6]int64
	for i, field := range fields[:min(len(fields), len(n))] {
		if !isWhole([]byte(field)) {
			return h, false
		}
		n[i], _ = strconv.ParseInt(field, 10, 64) // too large a number becomes the largest, which is refused later
	}
	h = header{rows: n[0], width: int(n[1])}
	if len(fields) == floretFields {
		h.floret = &subwordSettings{Floret, int(n[2]), int(n[3]), int(n[4]), uint32(n[5]), fields[6], fields[7]}
		_, err := strconv.ParseFloat(fields[7], 64)
		return h, err != nil
	}
	return h, true
}

func (l *loader) beginWithHeader(format Format, h header) error {
	if format == Floret && h.floret == nil {
		return errors.New("it lacks floret's settings")
	}
	if err := l.begin(format, h.width); err != nil {
		return err
	}
	l.promised = h.rows
	if h.floret == nil {
		return nil
	}
	if l.MaxRows > 0 {
		return errFloretRows
	}
	l.table.subwords = &subwords{*h.floret, newMatrix(h.width)}
	return h.floret.check()
}
