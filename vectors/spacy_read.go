package vectors

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/corpuspack/corpuspack/internal/npy"
	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/vocab"
)

// The files of a vocab folder. Vectors.to_bytes has the same parts.
const (
	matrixFile  = "vectors"
	keysFile    = "key2row"
	stringsFile = "strings.json"
	configFile  = "vectors.cfg"
)

// spaCy's numbers for the attributes by which a table can be keyed.
const attrOrth, attrLower = 65, 66

type spaCyConfig struct {
	subwordSettings
	Attr int `json:"attr"`
}

// vocabFolders looks in a vocab folder, a model, an installed package and its wheel.
func vocabFolders(files fs.FS) []string {
	for _, pattern := range []string{".", "vocab", "*/vocab", "*/*/vocab"} {
		if found, _ := fs.Glob(files, path.Join(pattern, keysFile)); len(found) > 0 {
			for i := range found {
				found[i] = path.Dir(found[i])
			}
			return found
		}
	}
	return nil
}

func readSpaCy(files fs.FS, o Options) (*Table, error) {
	folders := vocabFolders(files)
	if len(folders) == 0 {
		return nil, fmt.Errorf("this folder is not a spaCy model or vocab, since it has no %s; name a vector file in it", keysFile)
	} else if len(folders) > 1 {
		return nil, fmt.Errorf("there are several spaCy models here (%.300s); name one", strings.Join(folders, ", "))
	}
	r := &spaCyReader{}
	for _, part := range []struct {
		name string
		read func(io.Reader) error
	}{{matrixFile, r.readNPY}, {configFile, r.readConfig}, {keysFile, r.readKeys}, {stringsFile, r.readStrings}} {
		name := path.Join(folders[0], part.name)
		file, err := files.Open(name)
		if errors.Is(err, fs.ErrNotExist) && part.name == configFile {
			continue // older models have none
		}
		if err == nil {
			err = errors.Join(part.read(bufio.NewReaderSize(file, bufferSize)), file.Close())
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	if err := r.table.limitRows(o.MaxRows); err != nil {
		return nil, err
	}
	return r.table, nil
}

// A spaCyReader takes the parts of a table in the order of its methods.
type spaCyReader struct{ table *Table }

func errBadPart(err error) error {
	return fmt.Errorf("it is cut short or damaged (%w); install or save the model again", err)
}

func (r *spaCyReader) readNPY(in io.Reader) error {
	h, err := npy.ReadHeader(in)
	if errors.Is(err, npy.ErrFortranOrder) {
		return err
	} else if err != nil {
		return errBadPart(err)
	}
	return r.readMatrix(in, h)
}

func (r *spaCyReader) readMatrix(in io.Reader, h npy.Header) (err error) {
	switch {
	case h.Rows <= 0 && h.Width == 0:
		return errors.New("the model has no word vectors, as those named _sm and _trf have none; use one named _md or _lg")
	case h.Type != npy.Float32 || h.Rows < 0 || h.Rows > maxRows:
		return fmt.Errorf("it has %d rows of the type %.20q; save the vectors as float32", h.Rows, h.Type)
	}
	if r.table, err = newTable(int(h.Width)); err != nil {
		return err
	}
	r.table.origin.Format = SpaCy
	if err := r.table.matrix.read(in, h.Rows); err != nil {
		return fmt.Errorf("row %d: %w", r.table.matrix.rows+1, explain(err, "its header promises %d rows, and it has %d", h.Rows, r.table.matrix.rows))
	}
	if surplus, err := io.Copy(io.Discard, in); err != nil {
		return errBadPart(err)
	} else if surplus > 0 {
		return errBadPart(fmt.Errorf("more follows its %d rows", h.Rows))
	}
	return nil
}

func (r *spaCyReader) readConfig(in io.Reader) error {
	c := spaCyConfig{subwordSettings{Mode: "default", Begin: "<", End: ">"}, attrOrth}
	if err := json.NewDecoder(in).Decode(&c); err != nil {
		return errBadPart(err)
	}
	t := r.table
	t.lower = c.Attr == attrLower
	switch {
	case c.Attr != attrOrth && c.Attr != attrLower:
		return fmt.Errorf("the table is keyed by the attribute %d, and only ORTH (65) and LOWER (66) are supported", c.Attr)
	case c.Mode == "default":
		return nil
	case c.Mode != Floret || t.matrix.rows == 0:
		return fmt.Errorf("the mode %.40q is not supported, or has no rows", c.Mode)
	}
	t.subwords = &subwords{c.subwordSettings, t.matrix}
	t.matrix = newMatrix(t.matrix.width)
	return c.check()
}

func (r *spaCyReader) readKeys(in io.Reader) error {
	decoder, keys := msgpack.NewDecoder(in), &r.table.keys
	count, err := decoder.DecodeMapLen()
	for ; err == nil && count > 0; count-- {
		var id, row uint64
		if id, err = decoder.DecodeUint64(); err == nil {
			row, err = decoder.DecodeUint64()
		}
		if err == nil && row >= uint64(r.table.matrix.rows) {
			err = fmt.Errorf("key %d has row %d of %d", len(keys.entries)+1, row, r.table.matrix.rows)
		}
		keys.entries = append(keys.entries, keyEntry{id: id, row: uint32(row)})
	}
	if err == nil && !keys.fillSlots() {
		err = errors.New("a key is there twice")
	}
	if err != nil {
		return errBadPart(err)
	}
	return nil
}

// readStrings gives the keys their text. spaCy lists more than the keys, and none of its symbols.
func (r *spaCyReader) readStrings(in io.Reader) error {
	symbols := vocab.NewStringStore()
	symbols.AddSymbols()
	r.name(symbols.Lexemes())

	decoder := jsontext.NewDecoder(in, jsontext.AllowInvalidUTF8(true))
	group, text := vocab.NewLexemes(0), []byte(nil)
	token, err := decoder.ReadToken()
	for err == nil && token.Kind() == '[' && decoder.PeekKind() == '"' {
		var quoted jsontext.Value
		if quoted, err = decoder.ReadValue(); err == nil {
			text, _ = jsontext.AppendUnquote(text[:0], quoted) // a lone surrogate matches no key
			group.Append(vocab.NewLexeme(view.String(text)))
		}
		if group.Len() == 1<<12 {
			r.name(group)
			group = vocab.NewLexemes(group.Len())
		}
	}
	r.name(group)
	if err == nil {
		if token, err = decoder.ReadToken(); err == nil && token.Kind() != ']' {
			err = errors.New("it is not a list of strings")
		}
	}
	if err != nil {
		return errBadPart(err)
	}
	return nil
}

func (r *spaCyReader) name(words *vocab.Lexemes) {
	keys := &r.table.keys
	keys.findAll(words.Len(), words.ID, func(i uint32, entry *keyEntry) {
		if entry != nil {
			keys.name(entry, words.Text(i))
		}
	})
}
