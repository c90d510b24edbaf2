package arrow

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/corpuspack/corpuspack/input/internal/record"
)

func savedStream(t testing.TB) []byte {
	t.Helper()
	data, err := os.ReadFile("../../../testdata/huggingface/saved/data-00000-of-00001.arrow")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// checkEnds holds that any bytes give rows of JSON, and then their end or an error.
func checkEnds(t *testing.T, data []byte) {
	t.Helper()
	var s *Scanner
	var err error
	if IsFile(data) {
		s, err = NewFileScanner(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), 1000)
	} else {
		s, err = NewStreamScanner(bufio.NewReader(bytes.NewReader(data)), 1000)
	}
	for rows := 0; rows < 100 && (err == nil || errors.As(err, &record.Bad{})); rows++ {
		var row []byte
		if row, _, err = s.Next(); err == nil && !json.Valid(row) {
			t.Fatalf("got %q", row)
		}
	}
}

// inFileFormat writes the rows of a stream again, compressed.
func inFileFormat(t testing.TB, stream []byte) []byte {
	t.Helper()
	var file bytes.Buffer
	reader, err := ipc.NewReader(bytes.NewReader(stream))
	if err != nil || !reader.Next() {
		t.Fatal(err)
	}
	writer, err := ipc.NewFileWriter(&file, ipc.WithSchema(reader.Schema()), ipc.WithLZ4())
	if err != nil || writer.Write(reader.RecordBatch()) != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestNoDamagedByteCrashesTheReader(t *testing.T) {
	for _, whole := range [][]byte{savedStream(t), inFileFormat(t, savedStream(t))} {
		for at := range whole {
			damaged := bytes.Clone(whole)
			damaged[at] ^= 0x8F
			checkEnds(t, damaged)
		}
	}
}

func FuzzScanner(f *testing.F) {
	f.Add(savedStream(f))
	f.Add(inFileFormat(f, savedStream(f)))
	f.Fuzz(checkEnds)
}
