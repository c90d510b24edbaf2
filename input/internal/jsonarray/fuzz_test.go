package jsonarray_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input/internal/jsonarray"
	"github.com/corpuspack/corpuspack/input/internal/record"
)

func FuzzElementsAgreeWithEncodingJSON(f *testing.F) {
	f.Add([]byte(`[{"a":"\\\\\\\"]}","b":[{}]}, null ,"\\",1e3,[[]]`+"\n]"), uint8(20))
	f.Add([]byte(`{"a":1} [{"b":`), uint8(3))
	f.Add([]byte("[\n{\"a\":\n{\"b\":[\n{}]}},\n[\n{}]]"), uint8(40))
	f.Add([]byte("[\n {\"a\":\"b},\n {}}},\n {}\n {\"c\":1,\n {}]"), uint8(40))
	f.Fuzz(func(t *testing.T, text []byte, limit uint8) {
		scanner := jsonarray.NewScanner(bufio.NewReaderSize(bytes.NewReader(text), 16), record.Place{Line: 1}, int(limit))
		var got [][]byte // nil for one that is too long
		value, at, err := scanner.Next()
		for ; err == nil || errors.As(err, &record.Bad{}); value, at, err = scanner.Next() {
			if got = append(got, bytes.Clone(value)); len(got) > 2*len(text) || !bytes.HasPrefix(text[at.Byte:], value) || int(at.Line) != 1+bytes.Count(text[:at.Byte], []byte("\n")) {
				t.Fatalf("record %d is %q, at %+v", len(got), value, at)
			}
		}
		var want []json.RawMessage
		if json.Unmarshal(text, &want) != nil || want == nil || len(text) > document.MaxMetaDepth {
			return
		}
		same := func(got []byte, want json.RawMessage) bool {
			return len(want) > int(limit) && got == nil || len(want) <= int(limit) && bytes.Equal(got, want)
		}
		if !errors.Is(err, io.EOF) || !slices.EqualFunc(got, want, same) {
			t.Fatalf("got %q and %v, want %q", got, err, want)
		}
	})
}
