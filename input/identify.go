package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/corpuspack/corpuspack/input/internal/huggingface"
	"github.com/corpuspack/corpuspack/input/internal/plaintext"
	"github.com/corpuspack/corpuspack/input/internal/record"
	"github.com/corpuspack/corpuspack/internal/decompress"
)

// identify finds a source's format from its first bytes, and sets up the readers that turn it into text.
func (s *source) identify(o Options) error {
	const magicSize = 4
	if _, named := extension(s.path); named {
		if head, err := s.text.Peek(magicSize); len(head) < magicSize && errors.Is(err, io.EOF) {
			return &Error{Path: s.path, Err: fmt.Errorf("the compressed file is empty or %w; download or copy it again", record.ErrCutShort)}
		}
	}
	plain, err := s.decompressor()
	if err != nil {
		return &Error{Path: s.path, Line: 1, Err: err}
	}
	closeRaw := s.close
	s.close = func() { plain.Close(); closeRaw() }
	s.compressed = plain.Compressed()
	if s.compressed {
		s.text = bufio.NewReaderSize(plain, s.text.Size())
		s.whole = nil
	}
	head, _ := s.text.Peek(headSize) // an error comes again when the records are read
	s.format = o.detectBinary(s.path, head)
	if !s.named && huggingface.IsDescription(path.Base(s.name), head) {
		s.format = binary // it holds no documents, so it is passed over like a binary file
	}
	if s.format != "" {
		return nil
	} else if err := unreadFormat(s.path, head); err != nil {
		return s.passOverOrRefuse(err)
	}
	s.convertToUTF8(o, head)
	if s.format = o.Format; o.Format == Labelled {
		s.format = JSONL // only the decoding of a line differs
	}
	if o.Format != Auto {
		return nil
	}
	head, _ = s.text.Peek(headSize)
	if s.format, err = o.detectText(s.path, head); s.format == binary {
		return s.passOverOrRefuse(err)
	} else if err != nil {
		return &Error{Path: s.path, Err: err}
	}
	return nil
}

// decompressor chooses by content, or by name for the two compressions that have no magic number.
// Even then the bytes must not look like text, since .br also stands for Breton and Brazil.
func (s *source) decompressor() (*decompress.Reader, error) {
	open, isNamed := decompressorsByName[strings.ToLower(filepath.Ext(s.path))]
	if _, compressed := extension(s.path); isNamed && compressed {
		if head, _ := s.text.Peek(headSize); !looksLikeText(head) {
			return open(s.text)
		}
	}
	return decompress.NewReader(s.text)
}

var decompressorsByName = map[string]func(*bufio.Reader) (*decompress.Reader, error){
	".br": decompress.NewBrotliReader, ".deflate": decompress.NewZlibReader, ".zz": decompress.NewZlibReader,
}

// convertToUTF8 sets up the decoding of the text's encoding, and of line endings that are CR alone.
func (s *source) convertToUTF8(o Options, head []byte) {
	// Without a mark or an encoding the bytes pass unchanged, and each record is checked later.
	unmarked := transform.Transformer(transform.Nop)
	if chosen, _ := o.encoding(); chosen != nil && !o.isJSON(head) {
		unmarked, s.decoded = chosen.NewDecoder(), true
	}
	if bytes.HasPrefix(head, []byte("\ufeff")) {
		s.start.Byte, s.decoded = int64(len("\ufeff")), false
	} else if hasUTF16Mark(head) {
		s.decoded = true
	}
	if s.decoded || s.start.Byte > 0 {
		s.text = bufio.NewReaderSize(&countingReader{Reader: transform.NewReader(s.text, unicode.BOMOverride(unmarked))}, s.text.Size())
	}
	if plaintext.EndsLinesWithCR(s.peekFirstLine()) {
		s.text = bufio.NewReaderSize(&countingReader{Reader: plaintext.FromCR(s.text)}, s.text.Size())
		s.endsInCR = true
	}
}

// peekFirstLine returns the start of the text. It looks beyond the head only if that has no LF, so that a stream's
// first records are not held up.
func (s *source) peekFirstLine() []byte {
	head, _ := s.text.Peek(headSize)
	if bytes.IndexByte(head, '\n') < 0 {
		head, _ = s.text.Peek(s.text.Size())
	}
	return head
}

// passOverOrRefuse marks a source as binary. That is an error only if the user has named it, or its name is that of a corpus.
func (s *source) passOverOrRefuse(cause error) error {
	s.format = binary
	if s.named || isNamedAsCorpus(s.path) {
		return &Error{Path: s.path, Err: cause}
	}
	return nil
}
