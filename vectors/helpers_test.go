package vectors_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/vectors"
)

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func mustOpen(t *testing.T, path string) *vectors.Table {
	t.Helper()
	table, err := vectors.Open(path, vectors.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, table.Close()) })
	return table
}

func read(content string) (*vectors.Table, error) {
	return vectors.Read(strings.NewReader(content), vectors.Options{})
}

func mustRead(t testing.TB, content string) *vectors.Table {
	t.Helper()
	table, err := read(content)
	must(t, err)
	return table
}

func save(t *testing.T, table *vectors.Table, format vectors.Format) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "table")
	_, err := table.Save(t.Context(), path, format)
	must(t, err)
	return path
}

func written(t testing.TB, table *vectors.Table, format vectors.Format) string {
	t.Helper()
	var file strings.Builder
	_, err := table.Write(&file, format)
	must(t, err)
	return file.String()
}

func keysOf(table *vectors.Table) (keys []string) {
	for key := range table.All() {
		keys = append(keys, key.Text)
	}
	return keys
}

// show gives a table as `"cat"[1 2] "dog"[3 4]`.
func show(table *vectors.Table) string {
	var rows []string
	for key, row := range table.All() {
		rows = append(rows, fmt.Sprintf("%q%v", key.Text, table.At(row)))
	}
	return strings.Join(rows, " ")
}

// randomTable has the keys w0, w1 and so on.
func randomTable(t testing.TB, rows, width int) *vectors.Table {
	t.Helper()
	table, err := vectors.Zeros(nil, width)
	random, vector := rand.New(rand.NewPCG(uint64(rows), uint64(width))), make([]float32, width)
	for row := 0; row < rows && err == nil; row++ {
		for i := range vector {
			vector[i] = float32(random.NormFloat64())
		}
		err = table.Set(fmt.Sprint("w", row), vector)
	}
	must(t, err)
	return table
}

func cosine(a, b []float32) float64 {
	var ab, aa, bb float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return ab / math.Sqrt(aa*bb)
}

// floretText hashes to five rows, of which each is its own number and 1.
const floretText = "5 2 2 3 2 2166136261 < >\n0 0 1\n1 1 1\n2 2 1\n3 3 1\n4 4 1\n"
