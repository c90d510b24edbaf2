package vectors

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/corpuspack/corpuspack/internal/decompress"
	"github.com/corpuspack/corpuspack/internal/npy"
)

// Read reads a table in any format that is one file, plain or compressed, as with gzip, zstd, bzip2 or xz.
// The content decides the format. The first row of a repeated key wins.
func Read(r io.Reader, o Options) (*Table, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	plain, err := decompress.NewReader(bufio.NewReaderSize(r, bufferSize))
	if err != nil {
		return nil, err
	}
	defer plain.Close()
	in := bufio.NewReaderSize(plain, bufferSize)
	head, err := in.Peek(tarMagicOffset + len(tarMagic))
	if !isEnd(err) && err != nil {
		return nil, err
	}
	if o.Format == "" {
		if o.Format, err = detectBinary(head); err != nil {
			return nil, err
		}
	}

	l := &loader{Options: o, promised: -1}
	switch o.Format {
	case SpaCy:
		return nil, errors.New("a spaCy table is a folder; give its path to Open")
	case Native:
		return readNative(in, o)
	case FastText:
		err = l.readFastText(in)
	case VecBin:
		err = l.readVecBin(in)
	default:
		err = l.readText(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	}
	return l.finish(err)
}

// isEnd reports whether a reader ran out of bytes, and has no better reason to give.
func isEnd(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

const tarMagic, tarMagicOffset = "ustar", 257

// detectBinary returns "" for a file that starts with a line of text.
func detectBinary(head []byte) (Format, error) {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case starts(nativeMagic):
		return Native, nil
	case isFastText(head):
		return FastText, nil
	case isVecBin(head):
		return VecBin, nil
	case starts(zipMagic):
		return "", errors.New("a zip archive cannot be read from a stream or from inside another archive; unzip it first")
	case starts(npy.Magic):
		return "", errors.New("this is a NumPy matrix, which has no words; for a spaCy model, give its folder")
	case len(head) > 1 && head[0] == 0x80 && head[1] <= 5:
		return "", errors.New("this is a Python pickle, as gensim's save writes; have gensim write it with save_word2vec_format")
	case bytes.HasSuffix(head, []byte(tarMagic)) && head[tarMagicOffset-1] == 0:
		return "", errors.New("this is a tar archive; unpack it, and give the file or the model's folder")
	}
	return "", nil
}
