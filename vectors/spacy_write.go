package vectors

import (
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/corpuspack/corpuspack/internal/commit"
	"github.com/corpuspack/corpuspack/internal/npy"
)

// saveSpaCy writes the keys last, since they are what makes a folder a table. It
// empties them first, so that a stop half way cannot leave old keys with new rows.
func (t *Table) saveSpaCy(ctx context.Context, folder string) error {
	m := t.spaCyMatrix()
	header := npy.Header{Type: npy.Float32, Rows: int64(m.rows), Width: int64(m.width)}
	for _, file := range []struct {
		name  string
		parts [][]byte
	}{{keysFile, nil}, {matrixFile, append([][]byte{header.Bytes()}, m.bytes()...)}, {stringsFile, [][]byte{t.spaCyStrings()}}, {configFile, [][]byte{t.spaCyConfig()}}} {
		if err := commit.File(ctx, filepath.Join(folder, file.name), func(w io.Writer) error { return writeParts(w, file.parts) }); err != nil {
			return err
		}
	}
	return commit.File(ctx, filepath.Join(folder, keysFile), t.writeSpaCyKeys)
}

func (t *Table) spaCyMatrix() *matrix {
	if t.subwords.isFloret() {
		return &t.subwords.buckets
	}
	return &t.matrix
}

func (t *Table) writeSpaCyKeys(w io.Writer) error {
	encoder := msgpack.NewEncoder(w)
	err := encoder.EncodeMapLen(t.Len())
	for key, row := range t.All() {
		if err == nil {
			err = encoder.EncodeUint(key.ID)
		}
		if err == nil {
			err = encoder.EncodeInt(int64(row))
		}
	}
	return err
}

func (t *Table) spaCyStrings() []byte {
	words := []string{}
	for key := range t.All() {
		if key.Text != "" && utf8.ValidString(key.Text) {
			words = append(words, key.Text)
		}
	}
	slices.Sort(words)
	list, _ := json.Marshal(words) // it is only text
	return list
}

func (t *Table) spaCyConfig() []byte {
	attr := attrOrth
	if t.lower {
		attr = attrLower
	}
	var config any = map[string]any{"mode": "default", "attr": attr}
	if t.subwords.isFloret() {
		config = spaCyConfig{t.subwords.subwordSettings, attr}
	}
	encoded, _ := json.Marshal(config) // it is only numbers and text
	return encoded
}
