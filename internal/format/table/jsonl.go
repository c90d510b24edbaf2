package table

import (
	"bytes"
	"errors"

	"github.com/corpuspack/corpuspack/internal/row"
)

// A lineWriter makes a zstd frame of JSON Lines.
type lineWriter struct {
	encoder *row.Encoder
	lines   []byte

	// These read each row's metadata back.
	decoder *row.Decoder
	object  []byte
	decoded row.Row
}

func newLineWriter(c row.Columns, textBytes int) *lineWriter {
	return &lineWriter{encoder: row.NewEncoder(c), decoder: row.NewDecoder(c), lines: make([]byte, 0, textBytes+textBytes/4)}
}

func (w *lineWriter) add(r *row.Row) (meta string, err error) {
	w.lines, err = w.encoder.Append(w.lines, r)
	w.lines = append(w.lines, '\n')
	if err != nil || r.Meta == "" {
		return "", err
	}
	if w.object, err = w.encoder.AppendMeta(append(w.object[:0], `{"id": ""`...), r.Meta); err == nil {
		w.object = append(w.object, '}')
		err = w.decoder.Decode(w.object, &w.decoded)
	}
	return w.decoded.Meta, err
}

func (w *lineWriter) finish() ([]byte, []chunk, error) {
	frame := compress(nil, w.lines)
	return frame, []chunk{{Bytes: int64(len(frame)), Plain: int64(len(w.lines))}}, nil
}

type lineReader struct {
	decoder *row.Decoder
	lines   []byte // that are still to be read
}

func newLineReader(c row.Columns, frame []byte, chunks []chunk) (*lineReader, error) {
	lines, err := decompress(frame, chunks[0].Plain)
	return &lineReader{row.NewDecoder(c), lines}, err
}

func (l *lineReader) next(r *row.Row) error {
	line, rest, found := bytes.Cut(l.lines, []byte("\n"))
	if !found {
		return errors.New("its line is missing")
	}
	l.lines = rest
	return l.decoder.Decode(line, r)
}

func (l *lineReader) isAtEnd() bool { return len(l.lines) == 0 }
