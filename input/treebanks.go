package input

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/corpuspack/corpuspack/input/internal/plaintext"
	"github.com/corpuspack/corpuspack/input/internal/record"
	"github.com/corpuspack/corpuspack/internal/conllu"
)

// A treebankScanner joins the sentences of CoNLL-U into documents, with their lines where they were.
type treebankScanner struct {
	sentences *plaintext.Scanner
	limit     int
	grouper   conllu.Grouper

	open, done record.Buffer
	first      record.Place // of the open document
	lastLine   int64
	refused    bool // the open document is too long
	reportDue  bool // that has not been reported yet, because the document before it had to be returned first
}

var lineBreaks = bytes.Repeat([]byte("\n"), 1<<10)

func (s *treebankScanner) Next() ([]byte, record.Place, error) {
	if s.reportDue {
		s.reportDue = false
		return nil, s.first, record.Bad{Err: record.ErrTooLong}
	}
	for {
		sentence, at, err := s.sentences.Next()
		ended := err == io.EOF //nolint:errorlint // a wrapped EOF is a cut, not an end
		isLong := errors.Is(err, record.ErrTooLong)
		if isLong {
			// Its comments say which document it spoils. The last line stands for its words.
			sentence = slices.Concat(s.sentences.RefusedStart(), []byte("\n1"))
		} else if err != nil && (!ended || s.open.Len() == 0) {
			return nil, at, err
		}
		first, complete := s.first, ended || s.grouper.StartsDocument(sentence)
		if complete {
			s.open, s.done = s.done, s.open
			s.open.Reset()
			s.refused = false
		} else if s.refused {
			continue
		}
		if s.open.Len() == 0 {
			s.first, s.lastLine = at, at.Line
		}
		hasDocument := complete && s.done.Len() > 0
		if isLong || int64(s.open.Len()+len(sentence))+at.Line-s.lastLine > int64(s.limit) {
			s.open.Reset()
			s.refused, s.reportDue = true, hasDocument
			if hasDocument {
				return s.done.Bytes(), first, nil
			}
			return nil, s.first, record.Bad{Err: record.ErrTooLong}
		}
		s.open.Limit = s.limit
		for gap := int(at.Line - s.lastLine); gap > 0; gap -= len(lineBreaks) {
			s.open.Add(lineBreaks[:min(gap, len(lineBreaks))])
		}
		s.open.Add(sentence)
		s.lastLine = at.Line + int64(bytes.Count(sentence, []byte("\n")))
		if hasDocument {
			return s.done.Bytes(), first, nil
		}
	}
}

// hasEntityTags reports whether a treebank has any. It reads ahead, since spaCy decides that for a whole file.
// A stream cannot be read twice, so there each document decides for itself.
func hasEntityTags(ctx context.Context, file File, o Options) (bool, error) {
	if file.Stream {
		return false, nil
	}
	s, err := openSource(ctx, file, o, nil)
	if err != nil {
		return false, err
	}
	defer s.close()
	lines := plaintext.NewScanner(s.text, plaintext.Line, s.start, int(o.MaxDocSize))
	for {
		switch line, _, err := lines.Next(); {
		case ctx.Err() != nil || isSystemError(err):
			return false, errors.Join(ctx.Err(), err)
		case errors.Is(err, record.ErrTooLong): // which spoils only its own document
		case err != nil || conllu.HasEntityTags(line):
			return err == nil, nil // a fault in the data comes again in its turn
		}
	}
}
