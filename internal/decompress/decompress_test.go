package decompress_test

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/hex"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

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
	case "LZ4":
		w = lz4.NewWriter(&out)
	case "LZMA":
		w, _ = lzma.WriterConfig{DictCap: 4096}.NewWriter(&out)
	case "Snappy":
		w = snappy.NewBufferedWriter(&out)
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
	for _, codec := range []string{"gzip", "zstd", "bzip2", "xz", "LZ4", "LZMA", "Snappy"} {
		first := compressed(t, codec, one)
		both := slices.Concat(first, compressed(t, codec, two))
		if got, err := readAll(both); got != one+two || err != nil {
			t.Errorf("%s: got %q, %v", codec, got, err)
		}
		// Shorter than this, nothing says that the data is compressed.
		shortest := cmp.Or(map[string]int{"LZMA": lzma.HeaderLen}[codec], 4)
		for length := shortest; length < len(both); length++ {
			const snappyHeader = 10 // which is a whole stream
			isWhole := length == len(first) || codec == "Snappy" && (length == snappyHeader || length == len(first)+snappyHeader)
			if _, err := readAll(both[:length]); !isWhole && (err == nil || !strings.Contains(err.Error(), codec+" data is cut short")) {
				t.Errorf("%s cut at %d of %d: got %v", codec, length, len(both), err)
			}
		}
		if codec == "LZMA" {
			continue // it has no check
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

func TestZerosArePadding(t *testing.T) {
	// Fewer zeros than a magic number has cannot be told from a cut.
	for codec, fewest := range map[string]int{"gzip": 1, "xz": 1, "LZMA": 1, "bzip2": 2, "zstd": 4, "LZ4": 4} {
		for _, zeros := range []int{fewest, 5, 10, 511, 10240} {
			padded := slices.Concat(compressed(t, codec, one), make([]byte, 8), compressed(t, codec, two), make([]byte, zeros))
			if got, err := readAll(padded); got != one+two || err != nil {
				t.Errorf("%s and %d zeros: got %q, %v", codec, zeros, got, err)
			}
			if _, err := readAll(append(padded, "and other bytes follow"...)); err == nil {
				t.Errorf("%s and %d zeros: the bytes after them are lost in silence", codec, zeros)
			}
		}
	}
}

func TestALineBreakAfterGzipIsNotACut(t *testing.T) {
	if _, err := readAll(append(compressed(t, "gzip", one), '\n')); err == nil || !strings.Contains(err.Error(), "other bytes follow it") {
		t.Errorf("got %v", err)
	}
}

func TestFeaturesAreReadOrNamed(t *testing.T) {
	const text = "call \xe8\x01\x00\x00\x00 here\n" // which the BCJ filter changes
	for _, c := range []struct{ made, data, refusal string }{
		{"xz --x86", "fd377a585a000004e6d6b4460201040021010000da33ad0301000f63616c6c20e80b00000020686572650a00614045b594bf468b00012810e50b6c601fb6f37d010000000004595a", ""},
		{"xz --delta", "fd377a585a000004e6d6b44602010301002101002895101a01000f63fe0b00b4c819ff00002048fd0df3a500614045b594bf468b00012810e50b6c601fb6f37d010000000004595a", ""},
		{"xz --arm64", "fd377a585a000004e6d6b44602010a0021010000aa52a73901000f63616c6c20e80100000020686572650a00614045b594bf468b00012810e50b6c601fb6f37d010000000004595a", "the BCJ filter for ARM64"},
		{"zstd -D", "28b52ffd21070109000061", "needs the dictionary"},
	} {
		data, _ := hex.DecodeString(c.data)
		got, err := readAll(data)
		if c.refusal == "" && (got != text || err != nil) || c.refusal != "" && (err == nil || !strings.Contains(err.Error(), c.refusal)) {
			t.Errorf("%s: got %q, %v", c.made, got, err)
		}
	}
}
