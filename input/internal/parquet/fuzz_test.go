package parquet_test

import (
	"bytes"
	"errors"
	"runtime"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/corpuspack/corpuspack/input/internal/parquet"
	"github.com/corpuspack/corpuspack/input/internal/record"
)

func smallFile(t testing.TB) []byte {
	t.Helper()
	type row struct {
		Text   string           `parquet:"text,dict"`
		Lists  [][]int32        `parquet:"lists,list"`
		Counts map[int32]string `parquet:"counts"`
		Score  *float64         `parquet:"score"`
	}
	var seed bytes.Buffer
	if err := library.Write(&seed, []row{{"a", [][]int32{{1, 2}, {}}, map[int32]string{3: "c"}, new(0.5)}, {}}); err != nil {
		t.Fatal(err)
	}
	return seed.Bytes()
}

func TestADamagedLengthIsNotAllocated(t *testing.T) {
	file := smallFile(t)
	var before, after runtime.MemStats
	for at := range file {
		damaged := bytes.Clone(file)
		copy(damaged[at:], "\xfe\xff\xff\x7f") // a varint of 128 Mi or more
		runtime.ReadMemStats(&before)
		checkRows(t, damaged)
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 32<<20 {
			t.Errorf("damage at byte %d costs %d bytes", at, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func FuzzRowsAreJSON(f *testing.F) {
	f.Add(smallFile(f))
	f.Add(fileOf(f, nil, pageV1(format.Lz4, hadoopFrame(plainBody)), pageV1(format.Lz4Raw, inLZ4(plainBody))))
	f.Fuzz(checkRows)
}

func checkRows(t *testing.T, file []byte) {
	scanner, err := parquet.NewScanner(bytes.NewReader(file), int64(len(file)), 1000)
	if err != nil {
		return
	}
	defer scanner.Close()
	for range 1000 { // a few bytes can hold any number of rows
		object, _, err := scanner.Next()
		if err != nil && !errors.As(err, &record.Bad{}) {
			return
		} else if err == nil && !jsontext.Value(object).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) {
			t.Fatalf("got %s", object)
		}
	}
}
