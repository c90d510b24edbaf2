package decompress_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/corpuspack/corpuspack/internal/decompress"
)

func readAll(data []byte) (string, error) {
	r, err := decompress.NewReader(bufio.NewReader(bytes.NewReader(data)))
	if err != nil {
		return "", err
	}
	defer r.Close()
	plain, err := io.ReadAll(r)
	return string(plain), err
}

func compressed(t *testing.T, codec, text string) []byte {
	t.Helper()
	var out bytes.Buffer
	var w io.WriteCloser = gzip.NewWriter(&out)
	if codec == "zstd" {
		w, _ = zstd.NewWriter(&out)
	}
	if _, err := io.WriteString(w, text); err != nil || w.Close() != nil {
		t.Fatal("cannot compress")
	}
	return out.Bytes()
}

func TestEveryMemberIsReadAndEveryCutIsSeen(t *testing.T) {
	const one, two = "the first member, the first member\n", "and the second\n"
	for _, codec := range []string{"gzip", "zstd"} {
		first := compressed(t, codec, one)
		both := slices.Concat(first, compressed(t, codec, two))
		if got, err := readAll(both); got != one+two || err != nil {
			t.Errorf("%s: got %q, %v", codec, got, err)
		}
		// Shorter than this, nothing says that the data is compressed.
		for length := 4; length < len(both); length++ {
			if _, err := readAll(both[:length]); length != len(first) && (err == nil || !strings.Contains(err.Error(), codec+" data is cut short")) {
				t.Errorf("%s cut at %d of %d: got %v", codec, length, len(both), err)
			}
		}
		both[len(first)-4] ^= 1
		if _, err := readAll(both); err == nil || !strings.Contains(err.Error(), codec+" data is damaged") {
			t.Errorf("%s with a wrong check: got %v", codec, err)
		}
	}
}

func TestZstdMayStartWithASkippableFrame(t *testing.T) {
	if got, err := readAll(append([]byte("\x50\x2A\x4D\x18\x02\x00\x00\x00xx"), compressed(t, "zstd", "text")...)); got != "text" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestPlainBytesPassThrough(t *testing.T) {
	for _, text := range []string{"", "\x1f", "(", "plain text"} {
		if got, err := readAll([]byte(text)); got != text || err != nil {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}
