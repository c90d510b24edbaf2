package input

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/input/internal/arrow"
	"github.com/corpuspack/corpuspack/input/internal/csv"
	"github.com/corpuspack/corpuspack/input/internal/iob"
	"github.com/corpuspack/corpuspack/input/internal/jsonarray"
	"github.com/corpuspack/corpuspack/input/internal/parquet"
	"github.com/corpuspack/corpuspack/input/internal/record"
	"github.com/corpuspack/corpuspack/input/internal/wet"
	"github.com/corpuspack/corpuspack/input/internal/wiki"
	"github.com/corpuspack/corpuspack/internal/conllu"
)

// headSize is how much of a file's text decides its format.
const headSize = 4096

const pairStart = `\[\s*"([^"\\\n]|\\.)*"\s*,\s*(\{\s*["}]|\[\s*[\[\]{])`

var (
	objectStart = regexp.MustCompile(`^\s*\{\s*"`)
	// An array of objects, or an object whose first line is followed by an indented one.
	spanningStart = regexp.MustCompile(`^\s*(\[\s*\{\s*"|\{(\s*\n\s*"|\s*".*[,{\[]\s*\n[ \t]+\S))`)
	// A text and its annotations, and an array of such pairs.
	pairLineStart = regexp.MustCompile(`^\s*` + pairStart)
	pairsStart    = regexp.MustCompile(`^\s*\[\s*` + pairStart)

	compressedExtensions = []string{".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz", ".lz4", ".lzma", ".sz", ".snappy", ".deflate", ".zz"}
	archiveExtensions    = []string{".tar", ".tgz", ".zip"}
	byExtension          = map[string]Format{
		".txt": Text, ".jsonl": JSONL, ".ndjson": JSONL, ".json": JSONL, ".csv": CSV, ".tsv": CSV, ".tab": CSV, ".psv": CSV,
		".parquet": Parquet, ".wet": WET, ".warc": WET, ".conllu": CoNLLU, ".spacy": DocBin, ".pack": Pack,
		".arrow": Arrow, ".arrows": Arrow, ".feather": Arrow, ".conll": IOB, ".iob": IOB, ".iob2": IOB,
	}
	// These are zip archives inside, whose members are not documents.
	packagedExtensions = []string{".docx", ".xlsx", ".pptx", ".odt", ".ods", ".odp", ".epub", ".jar", ".whl", ".npz", ".pt", ".pth", ".keras"}
)

// extension returns the last extension of a name that is not that of a compression.
func extension(path string) (ext string, compressed bool) {
	path = strings.ToLower(path)
	ext = filepath.Ext(path)
	inner := filepath.Ext(strings.TrimSuffix(path, ext))
	isBrotli := ext == ".br" && (byExtension[inner] != "" || inner == ".tar")
	if isBrotli || slices.Contains(compressedExtensions, ext) {
		return inner, true
	}
	return ext, false
}

// isNamedAsCorpus reports whether any extension of a name says that it holds documents, as in a.jsonl.7z.
func isNamedAsCorpus(path string) bool {
	_, compressed := extension(path)
	return compressed || slices.ContainsFunc(strings.Split(strings.ToLower(filepath.Base(path)), ".")[1:], func(part string) bool {
		return byExtension["."+part] != "" || slices.Contains(archiveExtensions, "."+part)
	})
}

// detectBinary returns the format that a file's bytes show before any decoding, or "".
func (o Options) detectBinary(path string, head []byte) Format {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	ext, _ := extension(path)
	startsAsParquet := starts(parquet.Magic+"\x15") || starts(parquet.EncryptedMagic) && !looksLikeText(head)
	isNamedAsParquet := ext == ".parquet" && (starts(parquet.Magic) || bytes.IndexByte(head, 0) >= 0)
	switch {
	case isTar(head):
		return tarArchive
	case (starts("PK\x03\x04") || starts("PK\x05\x06")) && !slices.Contains(packagedExtensions, ext):
		return zipArchive
	case o.Format == Parquet || o.Format == WET || o.Format == Arrow:
		return o.Format
	case o.Format != Auto:
		return ""
	case startsAsParquet || isNamedAsParquet:
		return Parquet
	case arrow.IsFile(head) || arrow.IsStream(head) || byExtension[ext] == Arrow && !starts(featherMagic):
		return Arrow
	case starts(wet.Magic):
		return WET
	case ext == ".zip" && !looksLikeText(head) && unreadFormat(path, head) == nil: // other bytes may come before the first member
		return zipArchive
	}
	return ""
}

// isJSON reports whether a file is JSON, which is UTF-8 whatever --encoding says.
func (o Options) isJSON(head []byte) bool {
	if o.Format == Auto {
		return detectJSON("", head) != ""
	}
	return o.Format == JSON || o.Format == JSONL || o.Format == Labelled
}

// detectJSON returns JSON or JSONL if a text starts as one of those, and else "". ext is the file's extension.
func detectJSON(ext string, head []byte) Format {
	first := bytes.TrimSpace(head)
	if len(first) == 0 || first[0] != '{' && first[0] != '[' {
		return "" // which spares most texts the regular expressions
	}
	switch named := byExtension[ext]; {
	case named != Text && named != CSV && pairLineStart.Match(head):
		return JSONL
	case spanningStart.Match(head) || pairsStart.Match(head) || jsonarray.IsWrapped(head) || ext == ".json" && first[0] == '[':
		return JSON
	case objectStart.Match(head):
		return JSONL
	}
	return ""
}

// detectText returns the format of a file, given the start of its text. The error for a binary file says why it is taken for one.
func (o Options) detectText(path string, head []byte) (Format, error) {
	ext, _ := extension(path)
	if format := detectJSON(ext, head); format != "" {
		return format, nil
	}
	switch named, startsAsTreebank := byExtension[ext], conllu.Detect(head); {
	case startsAsTreebank && named != CoNLLU && iob.IsNarrowAndTagged(head):
		return IOB, nil // with the comments of a treebank, as Universal NER has them
	case startsAsTreebank:
		return CoNLLU, nil
	case bytes.HasPrefix(head, []byte("CPCB\x01\x00")):
		return binary, errors.New("this is a codebook, not text; to read packs, give their folder itself as the input")
	case named == DocBin || named == Pack:
		return binary, errors.New("a shard cannot be read from an archive or when it is compressed; unpack it first")
	case bytes.HasPrefix(head, []byte("version https://git-lfs")):
		return "", errors.New("this is a Git LFS pointer, not the data; fetch that with git lfs pull")
	case named == CSV && csv.Detect(head, o.csv()):
		return CSV, nil // though a cell may hold a NUL
	case o.DocPer == PerFile && wiki.Detect(head):
		return Wiki, nil
	case bytes.IndexByte(head, 0) >= 0 || bytes.HasPrefix(head, []byte("%PDF-")):
		return binary, errors.New("the file is binary, or is UTF-16 without a byte order mark; leave it out, or pass --encoding utf-16le if it is that, --input-format docbin if it is one, or --input-format text")
	case len(o.Columns) > 0 && named != JSONL, (named == Text || named == "") && csv.Detect(head, o.csv()):
		return CSV, nil
	case o.DocPer != PerFile && named == IOB:
		return Text, nil // lines and paragraphs are units of plain text alone
	case o.DocPer == PerFile && o.TextKey == defaultTextKey && named != JSONL && iob.Detect(head):
		return IOB, nil
	case named == Text || named == "":
		return o.detectUnnamed(ext, head)
	default:
		return named, nil
	}
}

// detectUnnamed decides on a file whose content and extension show no format other than plain text.
func (o Options) detectUnnamed(ext string, head []byte) (Format, error) {
	switch {
	case slices.Contains(archiveExtensions, ext):
		return "", fmt.Errorf("it is named as an archive and is none, so it is %w or is a page of errors; download or copy it again", record.ErrCutShort)
	case ext == ".txt" || o.TextKey == defaultTextKey && o.IDKey == defaultIDKey && o.TokensKey == "":
		return Text, nil
	case bytes.Contains(head, []byte(`{"`)):
		return JSONL, nil // naming a field says that there are fields
	default:
		return CSV, nil
	}
}

// isShard reports whether a file is read as stored documents, and not as records.
func (o Options) isShard(file File) bool {
	named := byExtension[strings.ToLower(filepath.Ext(file.Path))]
	return file.Listed != nil || o.Format == DocBin || o.Format == Pack || o.Format == Auto && (named == DocBin || named == Pack)
}

// isTreebank reports whether a file is known to be CoNLL-U without reading it.
func (o Options) isTreebank(file File) bool {
	ext, _ := extension(file.Path)
	return o.Format == CoNLLU || o.Format == Auto && byExtension[ext] == CoNLLU
}

// isTagged reports whether a file is known to be IOB without reading it.
func (o Options) isTagged(file File) bool {
	ext, _ := extension(file.Path)
	return o.Format == IOB || o.Format == Auto && o.DocPer == PerFile && len(o.Columns) == 0 && byExtension[ext] == IOB
}
