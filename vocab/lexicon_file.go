package vocab

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
)

// docs/formats.md specifies the file.
const (
	lexiconMagic   = "CPLX"
	lexiconVersion = 1
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A LexiconWriter writes a lexicon's file a word at a time, so that the words need not all be in memory.
// It keeps its first error, and serves one goroutine at a time.
type LexiconWriter struct {
	out    *bufio.Writer // it keeps its first error
	crc    uint32
	record []byte
}

func appendString(dst []byte, s string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(s))), s...)
}

// NewLexiconWriter starts a file that has the language and the flags of a lexicon. It must be closed.
func NewLexiconWriter(file io.Writer, l *Lexicon) *LexiconWriter {
	w := &LexiconWriter{out: bufio.NewWriter(file)}
	header := appendString(binary.LittleEndian.AppendUint32([]byte(lexiconMagic), lexiconVersion), l.Language())
	header = binary.AppendUvarint(header, uint64(len(l.flags)))
	for _, flag := range l.flags {
		header = appendString(header, flag.name)
	}
	_ = w.write(header)
	return w
}

func (w *LexiconWriter) write(data []byte) error {
	w.crc = crc32.Update(w.crc, castagnoli, data)
	_, err := w.out.Write(data)
	return err
}

// Write adds a word of that lexicon, which must not have been written before.
func (w *LexiconWriter) Write(word Word) error {
	// What a flag's test says is kept too, since the test cannot be.
	stored := word.properties().set
	for i := range word.lexicon.flags {
		if flag := firstOwnFlag + Flag(i); word.Is(flag) {
			stored |= flag.bit()
		}
	}
	p := word.properties()
	w.record = appendString(appendString(w.record[:0], word.Text()), word.lexicon.derived.lexemes.Text(p.ownNorm))
	for _, number := range []uint64{uint64(p.count), uint64(p.documents), stored, p.values & stored} {
		w.record = binary.AppendUvarint(w.record, number)
	}
	w.record = binary.LittleEndian.AppendUint32(w.record, math.Float32bits(p.logProb))
	return w.write(w.record)
}

// Close ends the file, and leaves the underlying writer open.
func (w *LexiconWriter) Close() error {
	_ = w.write([]byte{0})
	_ = w.write(binary.LittleEndian.AppendUint32(nil, w.crc))
	return w.out.Flush()
}

// MarshalBinary returns the lexicon's file.
func (l *Lexicon) MarshalBinary() ([]byte, error) {
	var file bytes.Buffer
	w := NewLexiconWriter(&file, l)
	for word := range l.All() {
		_ = w.Write(word) // a buffer takes anything
	}
	err := w.Close()
	return file.Bytes(), err
}

var errDamagedLexicon = errors.New("the lexicon is cut short or damaged; copy it again, or save it again")

// ReadLexicon opens what [Lexicon.MarshalBinary] or a [LexiconWriter] wrote. It does not keep the bytes.
func ReadLexicon(file []byte) (*Lexicon, error) {
	const start, checksumSize = len(lexiconMagic) + 4, 4
	if !bytes.HasPrefix(file, []byte(lexiconMagic)) {
		return nil, errors.New("this is not a corpuspack lexicon; make one with: runpipeline vocab PATH --output FILE")
	}
	end := len(file) - checksumSize
	if end < start {
		return nil, errDamagedLexicon
	}
	if version := binary.LittleEndian.Uint32(file[len(lexiconMagic):]); version != lexiconVersion {
		return nil, fmt.Errorf("the lexicon has version %d and this build reads version %d, so it is damaged or needs a newer corpuspack", version, lexiconVersion)
	}
	if crc32.Checksum(file[:end], castagnoli) != binary.LittleEndian.Uint32(file[end:]) {
		return nil, errDamagedLexicon
	}
	r := &lexiconReader{rest: file[start:end]}
	l, err := NewLexicon(r.string())
	for flags := r.number(); err == nil && flags > 0; flags-- {
		_, err = l.AddFlag(r.string(), nil)
	}
	for text := r.string(); err == nil && text != ""; text = r.string() {
		err = r.word(l, text)
	}
	switch {
	case r.broken || len(r.rest) > 0 && err == nil:
		return nil, errDamagedLexicon
	case err != nil:
		return nil, err
	}
	return l, nil
}

// A lexiconReader turns broken at the first thing that is wrong, and then reads zeros.
type lexiconReader struct {
	rest   []byte
	broken bool
}

func (r *lexiconReader) take(size uint64) (taken []byte) {
	r.broken = r.broken || size > uint64(len(r.rest))
	if !r.broken {
		taken, r.rest = r.rest[:size], r.rest[size:]
	}
	return taken
}

func (r *lexiconReader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	r.broken = r.broken || size <= 0
	if r.broken {
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *lexiconReader) string() string { return string(r.take(r.number())) }

func (r *lexiconReader) word(l *Lexicon, text string) error {
	if _, repeated := l.Get(text); repeated {
		return fmt.Errorf("the word %.60q is in the lexicon twice; save it again", text)
	}
	word, err := l.Add(text)
	if err != nil {
		return err
	}
	err = word.SetNorm(r.string())
	p := word.properties()
	p.count = int64(r.number())
	p.documents = int64(r.number())
	p.set = r.number()
	p.known, p.values = p.set, r.number()&p.set
	if logProb := r.take(4); logProb != nil {
		p.logProb = math.Float32frombits(binary.LittleEndian.Uint32(logProb))
	}
	return err
}
