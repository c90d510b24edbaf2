//go:build oracle

package vectors_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/internal/testing/oracle"
	"github.com/corpuspack/corpuspack/internal/view"
	"github.com/corpuspack/corpuspack/vectors"
)

var strangers = []string{"zzqx", "Überraschung", "наказанием", "a", "日本語😀", "two words"}

// checkReads has a peer read a path, and wants the table's keys in order, its values, and those of some other words.
func checkReads(t *testing.T, reader, path string, table *vectors.Table, others ...string) {
	t.Helper()
	var theirs []struct {
		Key    string
		Vector []byte
	}
	oracle.Ask(t, &theirs, "word_vectors.py", append([]string{"read", reader, path}, others...)...)
	ours := append(keysOf(table), others...)
	if len(theirs) != len(ours) {
		t.Fatalf("%s finds %d keys in %s, and we have %d", reader, len(theirs), path, len(ours))
	}
	for i, word := range ours {
		key, _ := hex.DecodeString(theirs[i].Key)
		if reader == "fasttext" && !utf8.ValidString(word) {
			key = []byte(unescapeBytes(string(key)))
		}
		if string(key) != word || !bytes.Equal(theirs[i].Vector, view.Bytes(table.Get(word))) {
			t.Fatalf("%s reads %q as %v from %s, and we have %q as %v", reader, key, view.As[float32](theirs[i].Vector), path, word, table.Get(word))
		}
	}
}

// unescapeBytes undoes gensim's spelling of bytes that are not UTF-8.
func unescapeBytes(key string) string {
	for b := 0x80; b <= 0xFF; b++ {
		key = strings.ReplaceAll(key, fmt.Sprintf(`\x%02x`, b), string([]byte{byte(b)}))
	}
	return key
}

func TestOracleRealFiles(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob(filepath.Join(oracle.Data(t, "vectors"), "*"))
	if err != nil || len(paths) == 0 {
		t.Fatal("there are no files", err)
	}
	for _, path := range paths {
		table, err := vectors.Open(path, vectors.Options{})
		switch {
		case filepath.Base(path) == "pretrained.vec":
			wantError(t, err, "row 2", "cut short")
		case err != nil:
			t.Error(err)
		case table.SubwordRows() > 0:
			checkReads(t, "fasttext", path, table, strangers...)
		default:
			checkReads(t, string(table.Origin().Format), path, table)
		}
	}
}

func TestOracleReadsWhatWeWrite(t *testing.T) {
	t.Parallel()
	table := randomTable(t, 300, 37)
	for _, word := range []string{"X", "root", "naïve", "a\u00a0b", "😀"} {
		must(t, table.Set(word, table.At(len(word))))
	}
	must(t, table.Set("edges", append([]float32{math.MaxFloat32, math.SmallestNonzeroFloat32, 1e-7, 1, 1e21}, table.At(0)[5:]...)))
	for _, format := range []vectors.Format{vectors.GloVe, vectors.Word2Vec, vectors.Word2VecBinary, vectors.SpaCy} {
		checkReads(t, string(format), save(t, table, format), table)
	}
	must(t, table.Link("two words", 3))
	checkReads(t, "spacy", save(t, table, vectors.SpaCy), table, strangers...)
	checkReads(t, "spacy-init", save(t, table, vectors.Word2Vec), table)
	data, err := table.MarshalBinary()
	must(t, err)
	checkReads(t, "spacy-bytes", writeFile(t, "bytes", string(data)), table)
}

func TestOracleSpaCyModels(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	var floretText string
	oracle.Ask(t, &floretText, "word_vectors.py", "floret", filepath.Join(oracle.Data(t, "languages"), "de.txt"), folder)
	floretModel, md := filepath.Join(folder, "model"), oracle.Model(t, "en_core_web_md")
	for _, path := range []string{floretText, floretModel} {
		table := mustOpen(t, path)
		checkReads(t, "spacy", filepath.Join(floretModel, "vocab"), table, strangers...)
		checkReads(t, "spacy", save(t, table, vectors.SpaCy), table, strangers...)
	}
	for _, model := range []string{floretModel, md} {
		file, size := filepath.Join(t.TempDir(), "bytes"), 0
		oracle.Ask(t, &size, "word_vectors.py", "to-bytes", model, file)
		data, err := os.ReadFile(file)
		var table vectors.Table
		must(t, err, table.UnmarshalBinary(data))
		if table.Fingerprint() != mustOpen(t, model).Fingerprint() {
			t.Errorf("the bytes of %s differ from its folder", model)
		}
	}
	if keys := keysOf(mustOpen(t, md)); len(keys) != 684_830 || slices.Contains(keys, "") {
		t.Errorf("the model has %d keys, or one lacks its text", len(keys))
	}
	_, err := vectors.Open(oracle.Model(t, "en_core_web_sm"), vectors.Options{})
	wantError(t, err, "has no word vectors")
}

func TestOracleNeighbors(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"euclidean_vectors.bin", "poincare_vectors.bin"} {
		path := filepath.Join(oracle.Data(t, "vectors"), name)
		table := mustOpen(t, path)
		words := keysOf(table)[:500]
		var theirs [][]struct {
			Key   string
			Score float64
		}
		oracle.Ask(t, &theirs, "word_vectors.py", append([]string{"similar", path}, words...)...)
		for i, word := range words {
			ours, err := table.SimilarTo(word, 10)
			must(t, err)
			for rank, want := range theirs[i] {
				// Two that are closer than float32 can tell may come in either order.
				const rounding = 5e-7
				got := ours[rank]
				if math.Abs(float64(got.Score)-want.Score) > rounding || math.Abs(cosine(table.Get(word), table.Get(got.Key.Text))-cosine(table.Get(word), table.Get(want.Key))) > rounding {
					t.Fatalf("neighbour %d of %q is %+v, want %+v", rank, word, got, want)
				}
			}
		}
	}
}
