package binder_test

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"hash/adler32"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/testing/doctest"
)

// goldenFile is never written again: every later build has to open it as it is.
const goldenFile = "testdata/v1.spacy"

func TestVersion1OfEverythingOpens(t *testing.T) {
	file, want := must(os.ReadFile(goldenFile)), doctest.DescribeBatches(doctest.StoredInVersion1())
	describe := func(file []byte) []string {
		return must(doctest.DescribeAll(document.Each(binder.Read(bytes.NewReader(file), int64(len(file)), ""))))
	}
	if got := describe(file); !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	piece := must(binder.OpenPiece(bytes.NewReader(file), int64(len(file))))
	if piece.Len() != 3 || piece.Tokens() != 6 || piece.Attrs() != doctest.StoredInVersion1().Tokens().Attrs() {
		t.Errorf("the index gives %d documents of %d tokens, with %v", piece.Len(), piece.Tokens(), piece.Attrs())
	}
	fresh := must(binder.Bind(doctest.StoredInVersion1()))
	if got := describe(must(must(binder.Merge(piece, fresh, piece)).MarshalBinary())); !slices.Equal(got, slices.Repeat(want, 3)) {
		t.Errorf("merged through its index, it gives\n%s", got)
	}
}

// This reads the index by docs/formats.md alone.
func TestTheIndexIsAsSpecified(t *testing.T) {
	for _, file := range [][]byte{must(os.ReadFile(goldenFile)), must(must(binder.Bind(doctest.StoredInVersion1())).MarshalBinary())} {
		var index struct {
			Documents, Strings uint64
			Payloads           [8]struct {
				Offset, Size, PlainSize uint64
				Adler                   uint32
			}
			CRC, Version uint32
			Magic        [4]byte
		}
		must(binary.Decode(file[len(file)-252:], binary.LittleEndian, &index))
		crc := crc32.Checksum(file[:len(file)-12], crc32.MakeTable(crc32.Castagnoli))
		if index.Documents != 3 || index.Strings != 24 || index.CRC != crc || index.Version != 1 || string(index.Magic[:]) != "CPDB" {
			t.Fatalf("the index is %+v", index)
		}
		rest := inflate(file)
		for i, key := range strings.Fields("tokens spaces lengths cats flags span_groups user_data strings") {
			p := index.Payloads[i]
			const finalBlock = "\x03\x00"
			plain := must(io.ReadAll(flate.NewReader(strings.NewReader(string(file[p.Offset:][:p.Size]) + finalBlock))))
			before, after, found := bytes.Cut(rest, plain)
			if !found || !bytes.Contains(before, []byte(key)) || uint64(len(plain)) != p.PlainSize || adler32.Checksum(plain) != p.Adler {
				t.Fatalf("the entry for %s, %+v, gives %q", key, p, plain)
			}
			rest = after
		}
	}
}

func TestALaterIndexIsRefused(t *testing.T) {
	file := must(os.ReadFile(goldenFile))
	for _, growth := range []int{0, 40} {
		later := slices.Concat(file[:len(file)-8], make([]byte, growth), []byte("\x02\x00\x00\x00CPDB"))
		_, readErr := read(later)
		_, headerErr := binder.ReadHeader(bytes.NewReader(later), int64(len(later)))
		_, mergeErr := binder.MergeBytes(later)
		for _, err := range []error{readErr, headerErr, mergeErr} {
			if err == nil || !strings.Contains(err.Error(), "has version 2, and this build reads version 1; use a newer corpuspack") {
				t.Errorf("%d bytes longer: got %v", growth, err)
			}
		}
	}
}

// Reading goes by the index's checksum. spaCy goes by the stream's own checksum.
func TestAWrongStreamChecksumUnderASoundIndexIsFound(t *testing.T) {
	file := must(os.ReadFile(goldenFile))
	if err := binder.Verify(bytes.NewReader(file), int64(len(file))); err != nil {
		t.Fatal(err)
	}
	file[len(file)-indexSize-1] ^= 1
	file = withMendedIndex(file)
	if err := binder.Verify(bytes.NewReader(file), int64(len(file))); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("got %v", err)
	}
}

const indexSize, footerSize = 252, 12

func withMendedIndex(file []byte) []byte {
	file, footer := bytes.Clone(file), len(file)-footerSize
	binary.LittleEndian.PutUint32(file[footer:], crc32.Checksum(file[:footer], crc32.MakeTable(crc32.Castagnoli)))
	return file
}
