package export

import (
	"bufio"
	"io"
	"iter"
	"strconv"

	"github.com/corpuspack/corpuspack/internal/wordcount"
)

// PrintNGrams prints n-grams with their counts and scores, with tabs between the columns and spaces between the words.
func PrintNGrams(w io.Writer, ngrams iter.Seq2[wordcount.NGram, error]) error {
	out := bufio.NewWriterSize(w, 64<<10)
	_, _ = out.WriteString("ngram\tcount\tdocuments\tpmi\n")
	var line []byte
	for ngram, err := range ngrams {
		if err != nil {
			return err
		}
		line = appendCellOfWords(line[:0], ngram.Words)
		line = append(strconv.AppendInt(line, ngram.Count, 10), '\t')
		line = append(strconv.AppendInt(line, ngram.Documents, 10), '\t')
		line = append(strconv.AppendFloat(line, ngram.PMI, 'f', 4, 64), '\n')
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
	return out.Flush()
}
