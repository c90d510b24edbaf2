package input

import (
	"bufio"
	"bytes"
	"context"

	"github.com/corpuspack/corpuspack/input/internal/iob"
)

// lookAhead is how much of a pipe or a member of an archive decides how it is divided. It is what every source can buffer.
const lookAhead = memberBufferSize

func (c *cutter) cutTagged(ctx context.Context, s *source) (err error) {
	head, _ := s.text.Peek(headSize) // an error comes again when the records are read
	if s.layout, err = iob.FindLayout(head, c.Columns); err != nil {
		return &Error{Path: s.path, Err: err}
	}
	sentences := c.SentencesPerDoc
	if sentences == 0 {
		if marked, err := s.hasDocumentMarks(); err != nil {
			return err
		} else if !marked {
			sentences = 1
		}
	}
	s.kind = taggedTokens
	return c.cutRecords(ctx, s, iob.NewScanner(s.text, s.start, s.layout, sentences, int(c.MaxDocSize)))
}

// hasDocumentMarks reports whether -DOCSTART- divides the file. It reads ahead, since spaCy decides that for a whole file.
func (s *source) hasDocumentMarks() (bool, error) {
	if s.reopen == nil {
		head, _ := s.text.Peek(lookAhead)
		return iob.HasMarks(bufio.NewReader(bytes.NewReader(head)))
	}
	again, err := s.reopen()
	if err != nil {
		return false, err
	}
	defer again.close()
	marked, err := iob.HasMarks(again.text)
	if isSystemError(err) {
		return false, err
	}
	return marked, nil // a fault in the data comes again in its turn
}

// maxPeekedFiles keeps a job on a great many plain files from opening each of them twice.
const maxPeekedFiles = 32

// taggedFiles returns the paths of the files that are IOB. They are often named train.txt or the like, so it looks into the first that might be.
func (p *Plan) taggedFiles(ctx context.Context) (map[string]bool, error) {
	o, tagged, peeked := p.Options, map[string]bool{}, 0
	for _, file := range p.Files() {
		ext, _ := extension(file.Path)
		named := byExtension[ext]
		hasLikelyName := named == "" || named == Text || named == CSV
		mayBeTagged := hasLikelyName && o.Format == Auto && o.DocPer == PerFile && !file.Stream && !o.isShard(file)
		if o.isTagged(file) {
			tagged[file.Path] = true
		}
		if !mayBeTagged || peeked == maxPeekedFiles {
			continue
		}
		peeked++
		if s, err := openSource(ctx, file, o, nil); err == nil {
			tagged[file.Path] = s.format == IOB
			s.close()
		} else if !IsDataError(err) {
			return nil, err
		}
	}
	return tagged, nil
}
