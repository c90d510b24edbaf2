package input

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/corpuspack/corpuspack/input/internal/plaintext"
	"github.com/corpuspack/corpuspack/internal/conllu"
)

// A recordScanner is a [plaintext.Scanner], or works like one.
type recordScanner interface {
	Next() (record []byte, line int64, err error)
}

// A treebankScanner joins the sentences of CoNLL-U into documents, with their lines where they were.
type treebankScanner struct {
	sentences   *plaintext.Scanner
	grouper     conllu.Grouper
	open, done  []byte
	first, last int64 // the lines of the open document
}

func (s *treebankScanner) Next() (record []byte, line int64, err error) {
	for {
		sentence, at, err := s.sentences.Next()
		if err != nil && (!errors.Is(err, io.EOF) || len(s.open) == 0) {
			return nil, at, err
		}
		complete := err != nil || s.grouper.StartsDocument(sentence)
		if line = s.first; complete {
			s.open, s.done = s.done[:0], s.open
		}
		if len(s.open) == 0 {
			s.first, s.last = at, at
		}
		if int64(len(s.open)+len(sentence))+at-s.last > maxRecordBytes {
			return nil, s.first, plaintext.ErrTooLong
		}
		s.open = append(append(s.open, bytes.Repeat([]byte("\n"), int(at-s.last))...), sentence...)
		if s.last = at + int64(bytes.Count(sentence, []byte("\n"))); complete {
			return s.done, line, nil
		}
	}
}

// hasEntityTags reads ahead through a treebank, since spaCy decides this for a whole
// file. A stream cannot be read twice, so there each document decides for itself.
func hasEntityTags(ctx context.Context, file File, o Options) bool {
	if file.Stream {
		return false
	}
	source, err := openSource(ctx, file, o, nil)
	if err != nil {
		return false // like any fault here, it comes again in its turn
	}
	defer source.close()
	sentences := plaintext.NewScanner(source.text, plaintext.Paragraph, 1, maxRecordBytes)
	for {
		if sentence, _, err := sentences.Next(); err != nil || ctx.Err() != nil || conllu.HasEntityTags(sentence) {
			return err == nil
		}
	}
}
