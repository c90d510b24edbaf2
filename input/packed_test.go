package input_test

import (
	"archive/tar"
	"archive/zip"
	"compress/zlib"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/snappy"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz/lzma"

	"github.com/corpuspack/corpuspack/input"
)

const packedText = "one text"

// Python's zipfile made these, of packedText.
const (
	zipWithBzip2 = "504b03042e0000000c0000002100f09357342d000000080000000100000061425a6839314159265359921d2b3e0000021180400002018440200030c0086342608b70bb9229c2848490e959f0504b01022e032e0000000c0000002100f09357342d0000000800000001000000000000000000000080010000000061504b050600000000010001002f0000004c0000000000"
	zipWithLZMA  = "504b03043f0002000e0000002100f09357341c000000080000000100000061090405005d0000800000379b88ce76e28fd48d841481ffff65800000504b01023f033f0002000e0000002100f09357341c0000000800000001000000000000000000000080010000000061504b050600000000010001002f0000003b0000000000"
)

func fromHex(digits string) string {
	data, _ := hex.DecodeString(digits)
	return string(data)
}

func packed[W io.WriteCloser](newWriter func(io.Writer) W) string {
	var out strings.Builder
	w := newWriter(&out)
	_, _ = io.WriteString(w, packedText)
	_ = w.Close()
	return out.String()
}

func inLZMA(config lzma.WriterConfig) string {
	return packed(func(out io.Writer) *lzma.Writer {
		w, _ := config.NewWriter(out)
		return w
	})
}

// zippedAs returns an archive whose member is packedText, stored as the given bytes.
func zippedAs(method, flags uint16, stored string) string {
	var out strings.Builder
	w := zip.NewWriter(&out)
	member, _ := w.CreateRaw(&zip.FileHeader{
		Name: "a", Method: method, Flags: flags, CRC32: crc32.ChecksumIEEE([]byte(packedText)),
		CompressedSize64: uint64(len(stored)), UncompressedSize64: uint64(len(packedText)),
	})
	_, _ = io.WriteString(member, stored)
	_ = w.Close()
	return out.String()
}

// asV7 rewrites the first header of an archive in the oldest format, with a kind.
func asV7(archive string, kind byte) string {
	header := []byte(archive[:512])
	clear(header[257:])
	header[156] = kind
	copy(header[148:], "        ")
	sum := 0
	for _, b := range header {
		sum += int(b)
	}
	copy(header[148:], fmt.Sprintf("%06o\x00", sum))
	return string(header) + archive[512:]
}

func TestPackedFilesAreRead(t *testing.T) {
	sized := inLZMA(lzma.WriterConfig{DictCap: 4096, Size: int64(len(packedText))})
	for name, content := range map[string]string{
		"padded.gz":       gzipped(packedText) + strings.Repeat("\x00", 999),
		"padded.tgz":      gzipped(tarred("a", packedText)) + strings.Repeat("\x00", 999),
		"a.lz4":           packed(lz4.NewWriter),
		"a.lzma":          inLZMA(lzma.WriterConfig{DictCap: 4096}),
		"a.sz":            packed(snappy.NewBufferedWriter),
		"a.txt.br":        packed(brotli.NewWriter),
		"breton.txt.br":   packedText,
		"a.deflate":       packed(zlib.NewWriter),
		"v7":              asV7(tarred("a", packedText), 0),
		"contiguous.tar":  asV7(tarred("a", packedText), tar.TypeCont),
		"labelled.tar":    asV7(tarred("label", "", "a", packedText), 'V'),
		"incremental.tar": asV7(tarred("folder", "Ya", "a", packedText), 'D'),
		"bzip2.zip":       fromHex(zipWithBzip2),
		"lzma.zip":        fromHex(zipWithLZMA),
		"sized-lzma.zip":  zippedAs(14, 0, "\x09\x04\x05\x00"+sized[:5]+sized[lzma.HeaderLen:]),
		"zstd.zip":        zippedAs(93, 0, inZstd(packedText)),
		"xz.zip":          zippedAs(95, 0, inXZ(packedText)),
		"with-stub.zip":   "MZ\x00\x00" + zipped("a", packedText),
	} {
		if got, _, err := readFile(t, input.Options{}, name, content); len(got) != 1 || got[0].Text != packedText || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestWhatCannotBeUnpackedIsNamed(t *testing.T) {
	lastPart := []byte(zipped("a", packedText))
	lastPart[len(lastPart)-18] = 1 // the number of its disk
	for _, c := range []struct{ name, content, want string }{
		{"a.zip", zippedAs(9, 0, "x"), "a.zip/a: it is compressed with Deflate64"},
		{"a.zip", zippedAs(98, 0, "x"), "PPMd"},
		{"a.zip", zippedAs(77, 0, "x"), "method 77"},
		{"a.zip", zippedAs(99, 1, "x"), "encrypted with a password"},
		{"a.z01", "PK\x07\x08" + zipped("a", packedText), "split zip archive"},
		{"a.zip", string(lastPart), "split zip archive"},
		{"a.tar", asV7(tarred("a", packedText), 'M'), "a later volume"},
		{"a.7z", "7z\xBC\xAF\x27\x1C\x00\x04", "a 7z archive"},
		{"a.zip", "Rar!\x1A\x07\x01\x00", "a RAR archive"},
		{"a.Z", "\x1F\x9D\x90a", "compress (.Z)"},
		{"a.json.snappy", "\x00\x00\x00\x01\x00\x00\x00\x03\x01\x00a", "Hadoop's Snappy"},
		{"a.json.lz4", "\x00\x00\x00\x01\x00\x00\x00\x02\x10a", "Hadoop's LZ4"},
		{"a.br", packed(brotli.NewWriter), "may be Brotli"},
		{"a.orc", "ORC\x11\x00", "is ORC"},
		{"a", "PARE\x01\x00\x00\x00x\x01\x00\x00\x00PARE", "the Parquet file is encrypted"},
	} {
		_, _, err := readFile(t, input.Options{}, c.name, c.content)
		if said := fmt.Sprint(err); !strings.Contains(said, c.want) || strings.Contains(said, "damaged") {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestACutInAnyCompressionIsAnError(t *testing.T) {
	for name, whole := range map[string]string{"a.txt.br": packed(brotli.NewWriter), "a.deflate": packed(zlib.NewWriter), "a.lz4": packed(lz4.NewWriter)} {
		if _, _, err := readFile(t, input.Options{}, name, whole[:len(whole)-1]); !strings.Contains(fmt.Sprint(err), "cut short") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAFileThatIsCompressedTwiceIsCalledThat(t *testing.T) {
	_, _, err := readFile(t, input.Options{}, "a.jsonl.gz", gzipped(gzipped(textRecord("a"))))
	if err == nil || !strings.Contains(err.Error(), "compressed twice") {
		t.Errorf("got %v", err)
	}
}
