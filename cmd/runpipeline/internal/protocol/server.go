package protocol

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing/fstest"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/assets"
	"github.com/corpuspack/corpuspack/internal/escape"
	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/tokenizer"
)

// The first byte of a request says what it asks for.
const (
	loadNamed = 'N'
	loadSaved = 'S'
	saveRules = 'R'
	forLists  = 'T'
	forDocs   = 'D'
)

// The first byte of an answer says whether a result or a message follows.
const done, refused = '+', '-'

const (
	maxRequestBytes = 1 << 30
	// maxKeptBytes bounds the buffers that are kept between requests, so that one huge text does not hold memory for good.
	maxKeptBytes = 16 << 20
)

type server struct {
	rules     *tokenizer.Rules
	tokenizer *tokenizer.Tokenizer
	encoder   *Encoder
}

// Serve answers the tokenizer's requests until they end. It reads the whole of a request before it writes
// anything, so a caller that writes and then reads cannot be in a deadlock with it, whatever the sizes.
func Serve(ctx context.Context, requests io.Reader, answers io.Writer) error {
	in, out := bufio.NewReaderSize(requests, 64<<10), bufio.NewWriterSize(answers, 64<<10)
	var s server
	var request bytes.Buffer
	var answer []byte
	for {
		err := readFrame(in, &request)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if answer, err = s.answer(ctx, append(answer[:0], done), request.Bytes()); err != nil {
			answer = append([]byte{refused}, escape.Text(err.Error())...)
		}
		_, _ = fmt.Fprintln(out, len(answer)) // it keeps its first error
		_, _ = out.Write(answer)
		if err := out.Flush(); err != nil {
			return err
		}
		if request.Cap()+cap(answer) > maxKeptBytes {
			request, answer = bytes.Buffer{}, nil
			if s.rules != nil {
				s.use(s.rules, s.encoder.language)
			}
		}
	}
}

// readFrame reads a line with a size, and then so many bytes. It returns io.EOF only between frames.
func readFrame(in *bufio.Reader, frame *bytes.Buffer) error {
	line, err := in.ReadSlice('\n')
	if len(line) == 0 {
		return err
	}
	size, sizeErr := strconv.ParseInt(strings.TrimSuffix(string(line), "\n"), 10, 64)
	if err != nil || sizeErr != nil || size < 1 || size > maxRequestBytes {
		return fmt.Errorf("a request starts with %.20q, and not with a line that gives its size, from 1 to %d; to tokenize plain text, leave out --serve", line, maxRequestBytes)
	}
	frame.Reset()
	if got, err := io.CopyN(frame, in, size); errors.Is(err, io.EOF) {
		return fmt.Errorf("the input has ended after %d of a request's %d bytes", got, size)
	} else if err != nil {
		return err
	}
	return nil
}

func (s *server) answer(ctx context.Context, dst, request []byte) ([]byte, error) {
	kind, body := request[0], request[1:]
	if s.rules == nil && kind != loadNamed && kind != loadSaved {
		return nil, errors.New("no rules are loaded; ask for that first")
	}
	switch kind {
	case loadNamed:
		rules, err := assets.Rules(ctx, string(body))
		if err != nil {
			return nil, err
		}
		s.use(rules, rules.Language())
		return append(dst, rules.Language()...), nil
	case loadSaved:
		const name = "the saved tokenizer"
		language, file, _ := bytes.Cut(body, []byte(separator))
		rules, err := tokenizer.LoadFS(fstest.MapFS{name: {Data: file}}, name)
		if err != nil {
			return nil, err
		}
		s.use(rules, string(language))
		return append(dst, language...), nil
	case saveRules:
		return append(dst, s.rules.MarshalSpaCy()...), nil
	case forLists:
		return s.tokenize(dst, body, AllNorms)
	case forDocs:
		return s.tokenize(dst, body, TokenNorms)
	default:
		return nil, fmt.Errorf("protocol %s has no request %q", Version, kind)
	}
}

func (s *server) use(rules *tokenizer.Rules, language string) {
	*s = server{rules, tokenizer.New(rules), NewEncoder(language)}
}

func (s *server) tokenize(dst, texts []byte, norms Norms) ([]byte, error) {
	batch := document.NewBatch()
	batch.Grow(len(texts))
	for text := range strings.SplitSeq(view.String(texts), separator) {
		batch.Append(document.Record{Text: text})
	}
	batch, err := s.tokenizer.TokenizeBatch(batch)
	if cause := errors.Unwrap(err); cause != nil {
		return nil, cause // without the document's id, since these have none
	} else if err != nil {
		return nil, err
	}
	if dst, err = s.encoder.Append(dst, batch, norms, false); err != nil {
		s.encoder.Reset() // the caller has not seen the words that were added
	}
	return dst, err
}
