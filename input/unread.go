package input

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// looksLikeText reports whether the start of a file has a byte order mark, or lacks the control bytes that nearly all binary data has.
func looksLikeText(head []byte) bool {
	isControl := func(b byte) bool { return b < ' ' && (b < '\t' || b > '\r') }
	return hasUTF16Mark(head) || !slices.ContainsFunc(head, isControl)
}

func hasUTF16Mark(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\xFF\xFE")) || bytes.HasPrefix(head, []byte("\xFE\xFF"))
}

const (
	unpackFirst     = "unpack it first"
	decompressFirst = "decompress it first"
	convertFirst    = "convert it to Parquet or JSON Lines"
	hadoopText      = "decompress it first, with hadoop fs -text, or write it again with gzip"
)

const featherMagic = "FEA1"

// unreadFormats are known by how they start, and where that says too little, by their extension too.
var unreadFormats = []struct{ magic, ext, name, remedy string }{
	{magic: "7z\xBC\xAF\x27\x1C", name: "a 7z archive", remedy: unpackFirst},
	{magic: "Rar!\x1A\x07", name: "a RAR archive", remedy: unpackFirst},
	{magic: "MSCF\x00", name: "a cabinet archive", remedy: unpackFirst},
	{magic: "\x1F\x9D", name: "in the LZW format of compress (.Z)", remedy: "decompress it first, with gzip -d"},
	{magic: "\x1F\x8B\x08", name: "compressed twice", remedy: decompressFirst},
	{magic: "\x28\xB5\x2F\xFD", name: "compressed twice", remedy: decompressFirst},
	{magic: "LZIP\x01", name: "compressed with lzip", remedy: decompressFirst},
	{magic: "\x89LZO\x00", name: "compressed with LZO", remedy: "decompress it first, with lzop -d"},
	{magic: featherMagic, name: "Feather of version 1", remedy: convertFirst},
	{magic: "Obj\x01", name: "Avro", remedy: convertFirst},
	{magic: "SEQ\x06", name: "a Hadoop SequenceFile", remedy: convertFirst},
	{magic: "ORC", ext: ".orc", name: "ORC", remedy: convertFirst},
	{magic: "\x00", ext: ".snappy", name: "in Hadoop's Snappy format", remedy: hadoopText},
	{magic: "\x00", ext: ".lz4", name: "in Hadoop's LZ4 format", remedy: hadoopText},
	{ext: ".snappy", name: "Snappy without frames", remedy: decompressFirst},
	{ext: ".lzo_deflate", name: "in Hadoop's LZO format", remedy: hadoopText},
}

// unreadFormat returns an error that names the format of a file, if that is one that is known and cannot be read.
func unreadFormat(path string, head []byte) error {
	if looksLikeText(head) {
		return nil
	} else if bytes.HasPrefix(head, []byte("PK\x07\x08")) {
		return errSplitZip
	}
	ext := strings.ToLower(filepath.Ext(path))
	for _, f := range unreadFormats {
		if bytes.HasPrefix(head, []byte(f.magic)) && (f.ext == "" || f.ext == ext) {
			return fmt.Errorf("the file is %s, which cannot be read here; %s", f.name, f.remedy)
		}
	}
	if _, compressed := extension(path); ext == ".br" && !compressed {
		return errors.New("the file may be Brotli, which only a name can show; if it is, give its format before the .br, as in a.jsonl.br")
	}
	return nil
}
