//go:build oracle

package parquet_test

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/internal/testing/oracle"
)

func TestOracleFilesOfOtherWriters(t *testing.T) {
	var files map[string][]any
	oracle.Ask(t, &files, "tables.py", "read", oracle.Data(t, "parquet"))
	if len(files) == 0 {
		t.Fatal("there are no files")
	}
	for path, want := range files {
		file, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		rows, err := readRows(file)
		got := []any{}
		for decoder := json.NewDecoder(strings.NewReader(rows)); err == nil && decoder.More(); {
			var row any
			err = decoder.Decode(&row)
			got = append(got, row)
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v and %v, where pyarrow has %v", path, got, err, want)
		}
	}
}
