package parquet_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	library "github.com/parquet-go/parquet-go"

	"github.com/corpuspack/corpuspack/input/internal/parquet"
	"github.com/corpuspack/corpuspack/input/internal/record"
)

func FuzzRowsAreJSON(f *testing.F) {
	type row struct {
		Text   string           `parquet:"text,dict"`
		Lists  [][]int32        `parquet:"lists,list"`
		Counts map[int32]string `parquet:"counts"`
		Score  *float64         `parquet:"score"`
	}
	var seed bytes.Buffer
	if err := library.Write(&seed, []row{{"a", [][]int32{{1, 2}, {}}, map[int32]string{3: "c"}, new(0.5)}, {}}); err != nil {
		f.Fatal(err)
	}
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, file []byte) {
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
	})
}
