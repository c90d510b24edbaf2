package input

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/internal/conllu"
)

// headSize is how much of a file's text decides its format.
const headSize = 4096

const treebankExtension = ".conllu"

var (
	// A JSON array counts, so that it is refused for what it is.
	startsAsJSON = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"`)

	compressedExtensions = []string{".gz", ".gzip", ".zst", ".zstd"}
	jsonExtensions       = []string{".jsonl", ".ndjson", ".json"}
	// Taking one of these for plain text would give wrong documents without a word.
	otherExtensions = []string{
		".csv", ".tsv", ".parquet", ".wet", ".warc", ".spacy", ".pack", ".tar", ".tgz", ".zip", ".bz2", ".xz",
	}
)

// extension returns the last extension of a name that is not of gzip or zstd.
func extension(path string) (ext string, compressed bool) {
	path = strings.ToLower(path)
	if ext = filepath.Ext(path); slices.Contains(compressedExtensions, ext) {
		return filepath.Ext(strings.TrimSuffix(path, ext)), true
	}
	return ext, false
}

func (o Options) detectFormat(path string, head []byte) (Format, error) {
	switch ext, _ := extension(path); {
	case startsAsJSON.Match(head):
		return JSONL, nil
	case conllu.Detect(head) || ext == treebankExtension:
		return CoNLLU, nil
	case bytes.HasPrefix(head, []byte("CPCB\x01\x00")):
		return "", errors.New("this is a codebook, not text; to read packs, give their folder itself as the input")
	case slices.Contains(otherExtensions, ext):
		return "", fmt.Errorf("%s files are not supported; convert it to JSON Lines or plain text, or pass --input-format text to take it as it is", ext)
	case bytes.IndexByte(head, 0) >= 0:
		return "", errors.New("the file has NUL bytes, so it is binary, compressed in another way, or UTF-16 without a byte order mark; leave it out, convert it to UTF-8 text, or pass --input-format text, or docbin if it is one")
	case slices.Contains(jsonExtensions, ext):
		return JSONL, nil
	case ext != ".txt" && (o.TextKey != defaultTextKey || o.IDKey != defaultIDKey):
		return JSONL, nil // naming a field says that there are fields
	default:
		return Text, nil
	}
}

// isShard reports whether a file holds documents that are already tokenized.
func (o Options) isShard(file File) bool {
	ext := strings.ToLower(filepath.Ext(file.Path))
	return file.Listed != nil || o.Format == DocBin || o.Format == Pack || o.Format == Auto && (ext == ".spacy" || ext == ".pack")
}

// strays returns the files that lie among JSON Lines and are not named as any
// kind of corpus, such as a README.md. They will be read as documents.
func (o Options) strays(files []File) (strays []File) {
	anyJSON := false
	for _, file := range files {
		if ext, _ := extension(file.Path); slices.Contains(jsonExtensions, ext) {
			anyJSON = true
		} else if ext != ".txt" && ext != treebankExtension && !file.Stream && !o.isShard(file) {
			strays = append(strays, file)
		}
	}
	if o.Format != Auto || !anyJSON {
		return nil
	}
	return strays
}
