package huffman_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// These are the worked examples of docs/formats.md. Their codebooks are stored, so that they do not change with the fitting.
func TestBytesOfTheWorkedExample(t *testing.T) {
	p, d := must(huffman.NewPacker(must(os.ReadFile("testdata/v2-example.codebook")))), words("a", "to be x or not x or")
	d.Tokens[6].Space = false
	batch, _ := batchOf(d).WithAttrs(document.TokenizerAttrs)
	pack := must(p.PackBatch(batch))
	if got, want := fmt.Sprintf("% x", pack), "43 50 41 4b 02 00 00 00 a0 09 09 9c 5e d9 75 ae 6a 9f 32 75 81 ee 15 30 "+
		"07 00 00 00 00 00 00 00 13 00 00 00 00 00 00 00 01 00 00 00 40 00 00 00 f6 13 66 96 34 ee 67 ac "+
		"8b 23 ef e9 94 f5 6f 82 40 00 00 00 04 cf 9c a6 51 72"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got := must(readAll(p, pack)); !reflect.DeepEqual(got, []plainDoc{d}) {
		t.Errorf("got %v", got)
	}
}

func TestBytesOfTheWorkedExampleOfVersion1(t *testing.T) {
	p := must(huffman.NewPacker(must(os.ReadFile("testdata/example.codebook"))))
	d := plainDoc{ID: "a", Tokens: []plainToken{{Text: "to", Space: true}, {Text: "be", Space: true}, {Text: "x", Attrs: map[document.Attr]string{document.Norm: "to"}}}}
	batch, _ := batchOf(d).WithAttrs(document.TokenizerAttrs)
	pack := must(p.PackBatch(batch))
	if got, want := fmt.Sprintf("% x", pack), "43 50 41 4b 01 00 00 00 12 ac 2e 01 06 12 0c 4b a6 03 b4 79 87 62 b4 05 "+
		"03 00 00 00 00 00 00 00 07 00 00 00 00 00 00 00 01 00 00 00 44 00 00 00 71 66 0b b5 ed 97 3e 2f "+
		"04 3c ed fc 9c e4 db fd 90 16 46 7e 44 00 00 00 04 cf 9c a6 51 72"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestMergeEqualsOnePacking(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 18))
	p := packerOf(randomDocs(random)...)
	for range 20 {
		var all []plainDoc
		var packs [][]byte
		for range 3 {
			docs := randomDocs(random)
			all, packs = append(all, docs...), append(packs, must(p.PackBatch(batchOf(docs...))))
		}
		merged := must(huffman.MergeBytes(packs...))
		if !bytes.Equal(merged, must(p.PackBatch(batchOf(all...)))) || !bytes.Equal(merged, must(huffman.MergeBytes(packs[0], must(huffman.MergeBytes(packs[1:]...))))) {
			t.Fatal("merged packs differ from the documents packed at once")
		}
		file := must(huffman.Load(merged))
		for id := range 21 {
			var want []int
			for n, d := range all {
				if d.ID == fmt.Sprint("doc-", id) {
					want = append(want, n)
				}
			}
			if got := must(file.Find(p, fmt.Sprint("doc-", id))); !slices.Equal(got, want) {
				t.Fatalf("doc-%d is at %v, and was found at %v", id, want, got)
			}
		}
	}
}

func TestFindTellsIDsWithOneHashApart(t *testing.T) {
	p := packerOf()
	file := must(huffman.Load(must(p.PackBatch(batchOf(words("collisionpartner", "a"), words("fbrkpbetAwMtVQrx", "b"))))))
	if got := must(file.Find(p, "fbrkpbetAwMtVQrx")); !slices.Equal(got, []int{1}) {
		t.Errorf("got %v", got)
	}
}

func TestAnotherCodebookIsRefusedWithBothNamed(t *testing.T) {
	d := words("a", "to be or not to be")
	one, other := packerOf(d), packerOf()
	pack := must(one.PackBatch(batchOf(d)))
	_, mergeErr := huffman.MergeBytes(pack, must(other.PackBatch(batchOf(d))))
	_, readErr := readAll(other, pack)
	_, findErr := must(huffman.Load(pack)).Find(other, "a")
	for _, err := range []error{mergeErr, readErr, findErr} {
		if err == nil || !strings.Contains(err.Error(), one.Fingerprint().String()) || !strings.Contains(err.Error(), other.Fingerprint().String()) {
			t.Errorf("got %v", err)
		}
	}
}

// checkDamage flips every bit and cuts at every byte.
func checkDamage(t *testing.T, file []byte, read func([]byte) error) {
	t.Helper()
	var found *huffman.DamageError
	for at := range file {
		for bit := range 8 {
			flipped := bytes.Clone(file)
			flipped[at] ^= 1 << bit
			if err := read(flipped); !errors.As(err, &found) || int64(at) < found.Start || int64(at) >= found.End {
				t.Fatalf("bit %d of byte %d: got %v", bit, at, err)
			}
		}
		if err := read(file[:at:at]); !errors.As(err, &found) || !strings.Contains(err.Error(), "cut short") {
			t.Fatalf("cut at %d: got %v", at, err)
		}
	}
	if err := read(append(bytes.Clone(file), 0)); !errors.As(err, &found) {
		t.Errorf("with a byte more: got %v", err)
	}
}

func TestEveryFlipAndCutIsPlaced(t *testing.T) {
	docs := []plainDoc{words("a", "to be or not to be"), {}, words("b", "that is the question")}
	for _, codebook := range [][]byte{codebookOf(docs...), must(os.ReadFile("testdata/example.codebook"))} {
		checkDamage(t, codebook, func(file []byte) error {
			_, err := huffman.NewPacker(file)
			return err
		})
		p := must(huffman.NewPacker(codebook))
		pack := must(p.PackBatch(batchOf(docs...)))
		checkDamage(t, pack, func(file []byte) error {
			got, err := readAll(p, file)
			if len(got) > 0 && !reflect.DeepEqual(got, docs[:len(got)]) {
				t.Fatalf("damage reads as %v", got)
			}
			return err
		})
		checkDamage(t, pack, func(file []byte) error {
			f, err := huffman.Load(file)
			for n := 0; err == nil && n < len(docs); n++ {
				_, err = f.GetDetail(p, n, document.TextOnly)
			}
			return err
		})
	}
}

// A countingReader counts the reads of a file that is far away.
type countingReader struct {
	*bytes.Reader
	reads int
}

func (r *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	r.reads++
	return r.Reader.ReadAt(p, offset)
}

func TestPartsHaveAllTheDocumentsAndTakeOneReadEach(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	docs := make([]plainDoc, 5000)
	for i := range docs {
		docs[i] = words(fmt.Sprint(i), fmt.Sprintf("%x and %x or %x", random.Uint64(), random.Uint64(), random.Uint64()))
	}
	p := packerOf(words("", "and or"))
	source := &countingReader{Reader: bytes.NewReader(must(p.PackBatch(batchOf(docs...))))}
	parts := must(huffman.Open(source, source.Size())).Parts(p, document.Everything)
	source.reads = 0
	var got []plainDoc
	for _, part := range parts {
		for doc, err := range document.Each(part) {
			got = append(got, plain(must(doc, err)))
		}
	}
	if !reflect.DeepEqual(got, docs) || len(parts) < 2 || source.reads != len(parts) {
		t.Errorf("%d parts gave %d documents in %d reads", len(parts), len(got), source.reads)
	}
}

func TestOnlyTheWantedRecordIsRead(t *testing.T) {
	docs := []plainDoc{words("a", "first"), words("b", "second")}
	p := packerOf(docs...)
	pack := must(p.PackBatch(batchOf(docs...)))
	pack[56] ^= 1
	file := must(huffman.Load(pack))
	if _, err := file.Get(p, 0); err == nil || !reflect.DeepEqual(plain(must(file.Get(p, 1))), docs[1]) {
		t.Errorf("the damaged record gives %v", err)
	}
}

// The fuzzers mend the checksums, or they would never get past them.
func FuzzPack(f *testing.F) {
	docs := []plainDoc{words("a", "to be or not to be"), {}}
	p := packerOf(docs...)
	f.Add(must(p.PackBatch(batchOf(docs...))))
	f.Fuzz(func(t *testing.T, pack []byte) {
		if pack = bytes.Clone(pack); len(pack) >= 56 {
			index := min(int(binary.LittleEndian.Uint32(pack[44:])), len(pack))
			binary.LittleEndian.PutUint32(pack[48:], crc32.Checksum(pack[index:], castagnoli))
			binary.LittleEndian.PutUint32(pack[52:], crc32.Checksum(pack[:52], castagnoli))
		}
		file, err := huffman.Load(pack)
		if err != nil {
			return
		}
		_, _ = file.Find(p, "a")
		for _, part := range file.WordParts(p, huffman.Focus{Words: []string{"to", "be"}, Context: 1}) {
			part(func(*document.Batch, error) bool { return true })
		}
		if merged, err := huffman.MergeBytes(pack, pack); file.Verify(p) == nil && (err != nil || must(huffman.Load(merged)).Verify(p) != nil) {
			t.Errorf("a sound pack does not merge: %v", err)
		}
	})
}

// FuzzCodebook changes what the frames hold: one for version 2, and eight for version 1.
func FuzzCodebook(f *testing.F) {
	docs := []plainDoc{words("a", strings.Repeat("to be or not to be ", 20))}
	decoder, encoder := must(zstd.NewReader(nil)), must(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest)))
	for _, seed := range [][]byte{codebookOf(docs...), must(os.ReadFile("testdata/v2-example.codebook")), must(os.ReadFile("testdata/example.codebook"))} {
		var s [8][]byte
		for i, rest := 0, seed[8:]; len(rest) > 0; i++ {
			size := binary.LittleEndian.Uint32(rest)
			s[i], rest = must(decoder.DecodeAll(rest[4:4+size], nil)), rest[8+size:]
		}
		f.Add(seed[4] == 1, s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7])
	}
	f.Fuzz(func(t *testing.T, isVersion1 bool, a, b, c, d, e, g, h, i []byte) {
		file, frames := []byte("CPCB\x02\x00\x00\x00"), [][]byte{a}
		if isVersion1 {
			file[4], frames = 1, [][]byte{a, b, c, d, e, g, h, i}
		}
		for _, content := range frames {
			start, frame := len(file), encoder.EncodeAll(content, nil)
			file = append(binary.LittleEndian.AppendUint32(file, uint32(len(frame))), frame...)
			file = binary.LittleEndian.AppendUint32(file, crc32.Checksum(file[start:], castagnoli))
		}
		if p, err := huffman.NewPacker(file); err == nil {
			checkRoundTrip(t, p, append(docs, words("é", "any text at all"))...)
		}
	})
}

// Such a pack's header counts no text, since only its records know that.
func TestWordsThatArePackedWithoutTheirTextAreRead(t *testing.T) {
	want := words("a", "to be or not")
	textless := document.NewBatch(document.Record{ID: want.ID}).WithTokens(batchOf(want).Tokens())
	for _, name := range []string{"example", "v2-example"} {
		p := must(huffman.NewPacker(must(os.ReadFile("testdata/" + name + ".codebook"))))
		file := must(huffman.Load(must(p.PackBatch(textless))))
		if doc, err := file.Get(p, 0); err != nil || doc.Text() != "to be or not " {
			t.Errorf("under the codebook %s: %v", name, err)
		}
		if err := file.Verify(p); err == nil || !strings.Contains(err.Error(), "the pack's header counts 4 tokens in 0 bytes") {
			t.Errorf("under the codebook %s, verifying gives %v", name, err)
		}
	}
}
