//go:build oracle

package oracle

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// With -short, the slowest comparisons take one case in so many.
const shortShare = 8

// Cases returns how many cases to compare, as a script's argument.
func Cases(all int) string {
	if testing.Short() {
		all /= shortShare
	}
	return strconv.Itoa(all)
}

// Corpus returns the folder of the benchmark corpus, or with -short, of an even sample of each of its files.
func Corpus(t *testing.T) string {
	t.Helper()
	whole := Data(t, "bench")
	if !testing.Short() {
		return whole
	}
	folder := t.TempDir()
	files, _ := filepath.Glob(filepath.Join(whole, "*.jsonl.zst"))
	for _, file := range files {
		if err := writeSample(filepath.Join(folder, filepath.Base(file)), file); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func writeSample(to, from string) error {
	compressed, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	records, err := zstd.DecodeTo(nil, compressed)
	if err != nil {
		return err
	}
	var sample []byte
	for n, record := range bytes.SplitAfter(records, []byte("\n")) {
		if n%shortShare == 0 {
			sample = append(sample, record...)
		}
	}
	return os.WriteFile(to, zstd.EncodeTo(nil, sample), 0o600)
}
