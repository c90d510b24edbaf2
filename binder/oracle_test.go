//go:build oracle

package binder_test

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/corpuspack/corpuspack/internal/testing/oracle"
)

func TestOracleFileIsRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "theirs.spacy")
	var want []plainDoc
	oracle.Ask(t, &want, "facts.py", "docbin", path)
	want[0].ID, want[0].Meta, want[1].Tokens = "7", `{"score":1.0,"tags":["é"]}`, nil
	if got := must(read(must(os.ReadFile(path)))); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
