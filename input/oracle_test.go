//go:build oracle

package input_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/testing/oracle"
)

// decodeExactly keeps the digits of integers, and tells them from floats.
func decodeExactly(t *testing.T, object string) (fields map[string]any) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(object))
	decoder.UseNumber()
	if err := decoder.Decode(&fields); err != nil {
		t.Fatal(err)
	}
	for key, value := range fields {
		if number, is := value.(json.Number); is && strings.ContainsAny(string(number), ".e") {
			fields[key], _ = number.Float64()
		}
	}
	return fields
}

func TestOracleParquet(t *testing.T) {
	var files map[string][]json.RawMessage
	oracle.Ask(t, &files, "tables.py", "write", t.TempDir())
	for path, rows := range files {
		t.Run(filepath.Base(path), func(t *testing.T) {
			records, _, err := readInputs(t, input.Options{}, path)
			if err != nil || len(records) != len(rows) {
				t.Fatalf("got %d of %d rows, and %v", len(records), len(rows), err)
			}
			for i, record := range records {
				got, want := decodeExactly(t, record.Meta), decodeExactly(t, string(rows[i]))
				got["id"], got["text"] = record.ID, record.Text
				for key := range want {
					if !reflect.DeepEqual(got[key], want[key]) || len(got) != len(want) {
						t.Fatalf("row %d has %d of %d fields, and its %s is %v, where pyarrow's is %v", i, len(got), len(want), key, got[key], want[key])
					}
				}
			}
		})
	}
}

func TestOracleEncryptedParquetIsNamed(t *testing.T) {
	var paths []string
	oracle.Ask(t, &paths, "tables.py", "encrypt", t.TempDir())
	for _, path := range paths {
		if _, _, err := readInputs(t, input.Options{}, path); !strings.HasPrefix(fmt.Sprint(err), path+": the Parquet file is encrypted;") {
			t.Errorf("got %v", err)
		}
	}
}
