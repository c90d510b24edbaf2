package decompress_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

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

const one, two = "the first member, the first member\n", "and the second\n"

// Go has no writer of bzip2.
var inBzip2 = map[string]string{
	one: "425a68393141592653595cb0d65300001151800010400413621c002000310340d012a69a68f223a30a9b190211d188920b118733e2ee48a70a120b961aca60",
	two: "425a6839314159265359ff2a635c000001d180001040002e418c0020003100d34d03400c956f11a34a4521e2ee48a70a121fe54c6b80",
}

func compressed(t *testing.T, codec, text string) []byte {
	t.Helper()
	var out bytes.Buffer
	var w io.WriteCloser = gzip.NewWriter(&out)
	switch codec {
	case "zstd":
		w, _ = zstd.NewWriter(&out)
	case "xz":
		w, _ = xz.WriterConfig{DictCap: 4096}.NewWriter(&out)
	case "bzip2":
		data, _ := hex.DecodeString(inBzip2[text])
		return data
	}
	if _, err := io.WriteString(w, text); err != nil || w.Close() != nil {
		t.Fatal("cannot compress")
	}
	return out.Bytes()
}

// This test is first because on a fresh heap the window is only reserved, and not cleared.
func TestZstdMayDeclareAWindowOf2GiB(t *testing.T) {
	data, _ := hex.DecodeString("28b52ffd04a8d50000907b2274657874223a2261227d0a6263227d0a0200800b50cc2faa269552") // from a pipe into zstd --long=31
	if got, err := readAll(data); got != "{\"text\":\"a\"}\n{\"text\":\"b\"}\n{\"text\":\"c\"}\n" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	data[5] += 1 << 3 // the exponent of the window's size
	if _, err := readAll(data); err == nil || !strings.Contains(err.Error(), "over 2 GiB") {
		t.Errorf("got %v", err)
	}
}

func TestEveryMemberIsReadAndEveryCutIsSeen(t *testing.T) {
	for _, codec := range []string{"gzip", "zstd", "bzip2", "xz"} {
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
	for _, text := range []string{"", "\x1f", "(", "plain text", "BZh is how bzip2 starts"} {
		if got, err := readAll([]byte(text)); got != text || err != nil {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestXZMayBePadded(t *testing.T) {
	padding := make([]byte, 8192)
	if got, err := readAll(slices.Concat(compressed(t, "xz", one), padding, compressed(t, "xz", two), padding)); got != one+two || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
