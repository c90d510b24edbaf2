package vectors_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/vectors"
)

func TestRoundTrips(t *testing.T) {
	for _, width := range []int{1, 7, vectors.MaxWidth} {
		table := randomTable(t, 20, width)
		for i, value := range []float32{0, math.MaxFloat32, math.SmallestNonzeroFloat32, float32(math.Inf(-1)), 1e7} {
			must(t, table.Set([]string{"", "X", "7", "é", "a\u00a0b"}[i], slices.Repeat([]float32{value}, width)))
		}
		must(t, table.Link("shared", 3))
		for _, format := range vectors.Writable() {
			if again := mustOpen(t, save(t, table, format)); show(again) != show(table) || again.Origin().Format != format {
				t.Errorf("%s of width %d comes back as %s: %.200s", format, width, again.Origin().Format, show(again))
			}
		}
		data, err := table.MarshalBinary()
		var again vectors.Table
		if must(t, err, again.UnmarshalBinary(data)); show(&again) != show(table) {
			t.Error("spaCy's bytes give another table")
		}
	}
}

func TestLayouts(t *testing.T) {
	table := mustRead(t, "hi 1 -0.5\n")
	for format, want := range map[vectors.Format]string{
		vectors.GloVe:          "hi 1.0 -0.5\n",
		vectors.Word2Vec:       "1 2\nhi 1.0 -0.5\n",
		vectors.Word2VecBinary: "1 2\nhi \x00\x00\x80\x3f\x00\x00\x00\xbf\n",
		vectors.VecBin:         "\x02\x00\x00\x00\x02\x00\x00\x00hi\x00\x00\x80\x3f\x00\x00\x00\xbf",
	} {
		if got := written(t, table, format); got != want {
			t.Errorf("%s: got %q, want %q", format, got, want)
		}
	}
}

func TestNoLossIsSilent(t *testing.T) {
	table := mustRead(t, "cat 1 2\nnew york 3 4\nroute 66\t5 6\ncaf\xe9 1 1\n")
	must(t, table.Link("\n", 0), table.Link("web 2.0", 0), table.SetByID(1234567, []float32{7, 8}), table.SetUnknown([]float32{9, 9}))
	for format, want := range map[vectors.Format]struct {
		keys  int
		notes []string
	}{
		vectors.Native:         {7, nil},
		vectors.SpaCy:          {7, []string{"unknown words", "not UTF-8"}},
		vectors.VecBin:         {6, []string{"unknown words", "no text: 1 "}},
		vectors.GloVe:          {4, []string{"unknown words", "no text: 3 ", "gensim refuses: 2 "}},
		vectors.Word2VecBinary: {2, []string{"unknown words", "no text: 5 "}},
	} {
		path := filepath.Join(t.TempDir(), "table")
		notes, err := table.Save(t.Context(), path, format)
		if must(t, err); mustOpen(t, path).Len() != want.keys || !slices.EqualFunc(notes, want.notes, strings.Contains) {
			t.Errorf("%s keeps %q, with the notes %q", format, keysOf(mustOpen(t, path)), notes)
		}
	}
	_, err := table.MarshalBinary()
	wantError(t, err, "unknown words")
	_, err = mustRead(t, floretText).Write(&strings.Builder{}, vectors.GloVe)
	wantError(t, err, "--only-corpus")
}

type failingWriter struct{}

var errFull = errors.New("full")

func (failingWriter) Write([]byte) (int, error) { return 0, errFull }

func TestAFailingWriter(t *testing.T) {
	for _, format := range slices.DeleteFunc(vectors.Writable(), func(f vectors.Format) bool { return f == vectors.SpaCy }) {
		if _, err := randomTable(t, 3, 3).Write(failingWriter{}, format); !errors.Is(err, errFull) {
			t.Errorf("%s: %v", format, err)
		}
	}
}

func TestVersion1Opens(t *testing.T) {
	words := mustRead(t, "cat 1.5 2\ndog -3 0.25\n")
	must(t, words.Link("kitten", 0), words.SetUnknown([]float32{9, 8}))
	for name, table := range map[string]*vectors.Table{"words": words, "fasttext": mustRead(t, fastTextModel(1)), "floret": mustRead(t, floretText)} {
		stored := mustOpen(t, filepath.Join("testdata", name+".v1.native"))
		describe := func(t *vectors.Table) string { return fmt.Sprint(show(t), t.GetAll([]string{"kitten", "a", "zzqx"})) }
		if must(t, stored.Check()); describe(stored) != describe(table) || stored.Fingerprint() != table.Fingerprint() {
			t.Errorf("%s is %s, want %s", name, describe(stored), describe(table))
		}
	}
}

func TestVersion1OfATableInLowerCaseOpens(t *testing.T) {
	stored := mustOpen(t, "testdata/lower.v1.native")
	must(t, stored.Check())
	if got := fmt.Sprint(show(stored), stored.GetAll([]string{"CAT", "dog"}), stored.GetByID(1234567)); got != `"cat"[1.5 2] ""[7 8][1.5 2 0 0] [7 8]` {
		t.Error(got)
	}
}

func TestALaterVersionIsRefused(t *testing.T) {
	file, err := os.ReadFile("testdata/words.v1.native")
	must(t, err)
	file[4]++
	_, readErr := read(string(file))
	_, mapErr := vectors.Open(writeFile(t, "table", string(file)), vectors.Options{})
	for _, err := range []error{readErr, mapErr} {
		wantError(t, err, "has version 2, and this build reads version 1; use a newer corpuspack")
	}
}

func TestAnyDamageToANativeFileIsSeenAndHarmless(t *testing.T) {
	file, err := os.ReadFile("testdata/words.v1.native")
	must(t, err)
	for at := range file {
		damaged := slices.Clone(file)
		damaged[at] ^= 0x81
		table, err := vectors.Open(writeFile(t, "table", string(damaged)), vectors.Options{})
		if err == nil {
			_, _ = table.SimilarTo("cat", 3)
			_, err = show(table), table.Check()
			must(t, table.Close())
		}
		if err == nil {
			t.Errorf("a change to byte %d goes unseen", at)
		}
	}
}
