package vectors

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/internal/fasttext"
	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/vocab"
)

// isFastText reports whether a file starts as a fastText model does.
//
// A model is its settings, its dictionary, a matrix with a row for each word
// and then each bucket of n-grams, and a matrix that only training needs.
// Versions 11 and 12 start with the magic, and have a few more fields than older ones.
func isFastText(head []byte) bool {
	var old fasttext.Settings
	_, err := binary.Decode(head, binary.LittleEndian, &old)
	return bytes.HasPrefix(head, []byte(fasttext.Magic)) || err == nil && old.IsPlausible()
}

// floret's models have fastText's magic, and two more settings after MaxN.
const floretSettingsOffset, floretSettingsSize = 11 * 4, 2 * 4

func hasFloretSettings(head []byte) bool {
	if len(head) < floretSettingsOffset+floretSettingsSize {
		return false
	}
	return isFastText(slices.Concat(head[:floretSettingsOffset], head[floretSettingsOffset+floretSettingsSize:]))
}

type fastTextReader struct {
	*bufio.Reader
	fasttext.Settings
	version int32 // 0 for an old file
}

func (r *fastTextReader) read(value any, part string) error {
	if err := binary.Read(r, binary.LittleEndian, value); err != nil {
		return explain(err, "it ends in its %s", part)
	}
	return nil
}

var errCompressedModel = errors.New("the fastText model is quantized, which is not supported; use the .bin that it was made from")

func (l *loader) readFastText(in *bufio.Reader) error {
	r := &fastTextReader{Reader: in}
	if err := r.readSettings(); err != nil {
		return err
	}
	if err := l.begin(FastText, int(r.Width)); err != nil {
		return err
	}
	words, err := r.readDictionary()
	if err != nil {
		return err
	}
	input, err := r.readMatrixHeader()
	l.promised = int64(r.Words) + int64(r.Buckets)
	switch {
	case input.quantized:
		return errCompressedModel
	case err != nil:
		return err
	case input.rows != l.promised || input.width != int64(r.Width):
		return fmt.Errorf("the fastText model has a matrix of %d by %d for %d words, %d buckets and a width of %d; it is damaged, so %s",
			input.rows, input.width, r.Words, r.Buckets, r.Width, downloadAgain)
	}
	if err := l.readFastTextRows(r, words); err != nil {
		return err
	}
	if err := r.skipOutput(); err != nil {
		return err
	}
	l.table.addSubwordsToWords()
	return nil
}

func (r *fastTextReader) readSettings() error {
	if magic, _ := r.Peek(len(fasttext.Magic)); string(magic) == fasttext.Magic {
		var start [2]int32
		if err := r.read(&start, "settings"); err != nil {
			return err
		}
		r.version = start[1]
		if r.version != 11 && r.version != 12 {
			return fmt.Errorf("the fastText model has version %d, and 11 and 12 are supported; use its .vec file", r.version)
		}
	}
	head, _ := r.Peek(binary.Size(r.Settings) + floretSettingsSize) // any fault comes again
	isFloret := hasFloretSettings(head)
	if err := r.read(&r.Settings, "settings"); err != nil {
		return err
	}
	if !r.IsPlausible() && isFloret {
		return errors.New("this is floret's .bin model, which is not supported; give the .floret or .vec file that floret saves")
	} else if !r.IsPlausible() {
		return fmt.Errorf("the settings are not those of a fastText model; it is damaged, so %s", downloadAgain)
	}
	if r.version == 11 && r.Model == fasttext.Supervised {
		r.MaxN = 0 // such models had no subwords, whatever they say
	}
	pruned := int64(-1)
	if r.version > 0 {
		if err := r.read(&pruned, "settings"); err != nil {
			return err
		}
	}
	if pruned > 0 {
		return errCompressedModel
	}
	return nil
}

// readDictionary returns the words from index 1. A classifier's labels follow them, and have no rows.
func (r *fastTextReader) readDictionary() (*vocab.Lexemes, error) {
	const countAndType = 8 + 1
	words := vocab.NewLexemes(0)
	for n := range r.Entries {
		word, err := r.ReadSlice(0)
		if err == nil && n < r.Words {
			words.Append(vocab.Lexeme{Text: view.String(word[:len(word)-1])})
		}
		if err == nil {
			_, err = r.Discard(countAndType)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			return nil, fmt.Errorf("word %d has no end; the file is damaged, so %s", n+1, downloadAgain)
		} else if err != nil {
			return nil, explain(err, "its dictionary promises %d words, and has %d", r.Entries, n)
		}
	}
	return words, nil
}

type fastTextMatrixHeader struct {
	quantized   bool
	rows, width int64
}

func (r *fastTextReader) readMatrixHeader() (h fastTextMatrixHeader, err error) {
	var shape [2]int64
	if r.version > 0 {
		err = r.read(&h.quantized, "matrices")
	}
	if err == nil {
		err = r.read(&shape, "matrices")
	}
	h.rows, h.width = shape[0], shape[1]
	return h, err
}

func (l *loader) readFastTextRows(r *fastTextReader, words *vocab.Lexemes) error {
	vector, enough := make([]float32, r.Width), false
	for l.seen < int64(r.Words) {
		if _, err := io.ReadFull(r, view.Bytes(vector)); err != nil {
			return l.errCut(err)
		}
		if enough {
			l.seen++
		} else if err := l.add(words.Text(uint32(l.seen+1)), vector); errors.Is(err, errEnough) {
			enough = true
		} else if err != nil {
			return err
		}
	}
	s := &subwords{subwordSettings{FastText, int(r.MinN), int(r.MaxN), 1, 0, "<", ">"}, newMatrix(len(vector))}
	err := s.buckets.read(r, int64(r.Buckets))
	l.seen += int64(s.buckets.rows)
	if err != nil {
		return l.errCut(err)
	}
	if r.Buckets == 0 || r.MaxN < max(r.MinN, 1) {
		return nil
	}
	l.table.subwords = s
	return s.check()
}

// skipOutput reads past the second matrix, to check that the file is whole.
// The flag before it is the option -qout, which has no effect unless the first matrix is quantized.
func (r *fastTextReader) skipOutput() error {
	output, err := r.readMatrixHeader()
	if err != nil {
		return err
	}
	if skipped, err := io.Copy(io.Discard, r); err != nil || output.width > 0 && skipped/4/output.width < output.rows {
		return explain(err, "it ends in its second matrix")
	}
	return nil
}

// addSubwordsToWords makes each word's row what fastText gives for it: the mean of that row and its n-grams'.
func (t *Table) addSubwordsToWords() {
	if t.subwords == nil {
		return
	}
	inParallel(t.Len(), func(first, end int) {
		c := t.subwords.composer()
		for _, entry := range t.keys.entries[first:end] {
			c.averageFastText(t.matrix.row(int(entry.row)), 1, escapeBadBytes(t.keys.key(entry).Text))
		}
	})
}

// escapeBadBytes spells a word as gensim does, whose n-grams for it are those of this spelling.
func escapeBadBytes(word string) string {
	if utf8.ValidString(word) {
		return word
	}
	var escaped strings.Builder
	for len(word) > 0 {
		r, size := utf8.DecodeRuneInString(word)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&escaped, `\x%02x`, word[0])
		} else {
			escaped.WriteString(word[:size])
		}
		word = word[size:]
	}
	return escaped.String()
}
