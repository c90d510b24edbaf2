package export

import (
	"bufio"
	"io"
	"strconv"

	"github.com/corpuspack/corpuspack/vocab"
)

// A WordTable prints words with their counts and attributes, with tabs between the columns.
type WordTable struct {
	out     *bufio.Writer // it keeps its first error
	lexicon *vocab.Lexicon
	line    []byte
}

// NewWordTable prints the header for the words of a lexicon. The table must be closed.
func NewWordTable(w io.Writer, lexicon *vocab.Lexicon) *WordTable {
	t := &WordTable{out: bufio.NewWriterSize(w, 64<<10), lexicon: lexicon}
	_, _ = t.out.WriteString("word\tcount\tdocuments\tlog_prob\tlower\tnorm\tshape\tprefix\tsuffix\tlength\tflags\n")
	return t
}

// Write prints a word.
func (t *WordTable) Write(word vocab.Word) error {
	tokens, documents := word.Counts()
	line := AppendCell(t.line[:0], word.Text())
	line = append(strconv.AppendInt(line, tokens, 10), '\t')
	line = append(strconv.AppendInt(line, documents, 10), '\t')
	line = append(strconv.AppendFloat(line, float64(word.LogProb()), 'f', 4, 32), '\t')
	for _, text := range []string{word.Lower(), word.Norm(), word.Shape(), word.Prefix(), word.Suffix()} {
		line = AppendCell(line, text)
	}
	line = append(strconv.AppendInt(line, int64(word.Length()), 10), '\t')
	start := len(line)
	for flag, name := range t.lexicon.Flags() {
		if word.Is(flag) {
			line = append(append(line, name...), ',')
		}
	}
	t.line = append(line[:max(len(line)-1, start)], '\n')
	_, err := t.out.Write(t.line)
	return err
}

// Close writes what is buffered.
func (t *WordTable) Close() error { return t.out.Flush() }
