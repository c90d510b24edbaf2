package fasttext_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/internal/fasttext"
)

var models = []string{"testdata/ova.bin", "../../testdata/languages.ftz"}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// checkPredictions takes the lines that fasttext predict-prob prints, which have six digits.
func checkPredictions(t *testing.T, path string, texts, answers []string) {
	t.Helper()
	c, err := fasttext.Parse(readFile(t, path))
	if err != nil {
		t.Fatal(err)
	}
	labels, worst := map[string]bool{}, 0.0
	for i, text := range texts {
		var want fasttext.Prediction
		_, _ = fmt.Sscanf(answers[i], "__label__%s %g", &want.Label, &want.Score) // an empty line is no prediction
		got, _ := c.Predict(text)
		labels[got.Label], worst = true, max(worst, math.Abs(float64(got.Score-want.Score)))
		// A score over 1 is printed with five decimals.
		if got.Label != want.Label || worst > 6e-6 {
			t.Fatalf("%s: %.60q gives %v, and in fastText %v", filepath.Base(path), text, got, want)
		}
	}
	if len(labels) < 3 {
		t.Errorf("%s gives only the labels %v, which shows little", filepath.Base(path), labels)
	}
	t.Logf("%s: %d texts get %d labels, and no score is more than %.1g off", filepath.Base(path), len(texts), len(labels), worst)
}

func TestPredictionsAreFastTexts(t *testing.T) {
	texts := strings.Split(strings.TrimSuffix(string(readFile(t, "testdata/texts.txt")), "\n"), "\n")
	for _, path := range models {
		checkPredictions(t, path, texts, strings.Split(string(readFile(t, "testdata/"+filepath.Base(path)+".txt")), "\n"))
	}
}

func TestEveryCutIsAnError(t *testing.T) {
	for _, path := range models {
		data := readFile(t, path)
		for size := len(data) - 1; size >= len(fasttext.Magic); size -= 1 + size/100 {
			if _, err := fasttext.Parse(data[:size]); err == nil || !strings.Contains(err.Error(), "is cut short") {
				t.Fatalf("%s, cut to %d bytes: %v", path, size, err)
			}
		}
	}
}

func TestOtherFiles(t *testing.T) {
	model := readFile(t, models[0])
	with := func(offset int, value uint32) []byte {
		changed := bytes.Clone(model)
		binary.LittleEndian.PutUint32(changed[offset:], value)
		return changed
	}
	for want, data := range map[string][]byte{
		"it is empty":          nil,
		"unpack it first":      []byte("\x1f\x8b\x08"),
		"git lfs pull":         []byte("version https://git-lfs.github.com/spec/v1\n"),
		"not a fastText model": []byte("2 3\nthe 1 2 3\n"),
		"version 13":           with(4, 13),
		"should be":            with(8, 9),
		"is not a classifier":  with(36, 1),
		"no buckets":           with(40, 0),
		"the limits are":       with(48, 1000),
		"training diverges":    with(len(model)-4, math.Float32bits(float32(math.NaN()))),
	} {
		if _, err := fasttext.Parse(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, path := range models {
		f.Add(readFile(f, path), "the right à l’éducation __label__en")
	}
	f.Fuzz(func(t *testing.T, data []byte, text string) {
		c, err := fasttext.Parse(data)
		if err != nil {
			return
		}
		if got, _ := c.Predict(text); !(0 <= got.Score && got.Score < 1.1) {
			t.Errorf("got %v", got)
		}
	})
}
