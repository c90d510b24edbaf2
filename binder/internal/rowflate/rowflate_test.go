package rowflate

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"fmt"
	"hash/adler32"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

// checkRows has the standard library inflate the blocks.
func checkRows(t *testing.T, c *Compressor, lexemes int, words, norms []uint32) (compressed int) {
	t.Helper()
	tokens := &document.Tokens{Lexemes: vocab.NewLexemes(0), Words: words, Norms: norms}
	tokens.Lexemes.Append(vocab.Lexeme{Text: "the largest sums", ID: 1<<64 - 1})
	for i := range lexemes {
		tokens.Lexemes.Append(vocab.NewLexeme(fmt.Sprint(i)))
	}
	var want []byte
	for i := range words {
		want = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(want, tokens.Lexemes.ID(words[i])), tokens.Lexemes.ID(norms[i]))
	}
	blocks, adler := c.Compress(tokens)
	got, err := io.ReadAll(flate.NewReader(io.MultiReader(bytes.NewReader(blocks), bytes.NewReader([]byte{3, 0}))))
	if err != nil || !bytes.Equal(got, want) || adler != adler32.Checksum(want) {
		t.Fatalf("%d rows of %d lexemes: error %v, same rows %v, same checksum %v", len(words), lexemes, err, bytes.Equal(got, want), adler == adler32.Checksum(want))
	}
	if fresh, _ := new(Compressor).Compress(tokens); !bytes.Equal(blocks, fresh) {
		t.Fatal("the blocks depend on what was compressed before")
	}
	return len(blocks)
}

func TestRandomRows(t *testing.T) {
	random, c := rand.New(rand.NewPCG(5, 6)), new(Compressor)
	for range 500 {
		lexemes, normEvery := 1<<random.IntN(13), 1<<random.IntN(8)
		words := make([]uint32, random.IntN(1<<random.IntN(14)))
		norms := make([]uint32, len(words))
		for i := range words {
			words[i] = 1 + uint32(random.IntN(1+random.IntN(lexemes)))
			if random.IntN(normEvery) == 0 {
				norms[i] = 1 + uint32(random.IntN(2))
			}
		}
		checkRows(t, c, lexemes, words, norms)
	}
}

func TestRepeatsAtTheWindowsEdge(t *testing.T) {
	for period, reachable := range map[int]bool{1: true, windowRows: true, windowRows + 1: false} {
		words := make([]uint32, 20*windowRows)
		for i := range words {
			words[i] = uint32(1 + i%period)
		}
		if size := checkRows(t, new(Compressor), period, words, make([]uint32, len(words))); (size < len(words)) != reachable {
			t.Errorf("a period of %d rows takes %d bytes", period, size)
		}
	}
}

func TestChecksumDoesNotOverflow(t *testing.T) {
	ones := make([]uint32, 3<<20)
	for i := range ones {
		ones[i] = 1
	}
	checkRows(t, new(Compressor), 0, ones, ones)
}

func TestRandomCells(t *testing.T) {
	random, c := rand.New(rand.NewPCG(7, 8)), new(Compressor)
	for range 100 {
		values := []uint64{0, 1<<64 - 1, random.Uint64(), random.Uint64()}[:1+random.IntN(4)]
		cells := make([]uint64, 1+random.IntN(1+random.IntN(3*stretchCells)))
		for i := range cells {
			cells[i] = values[random.IntN(len(values))]
		}
		want, _ := binary.Append(nil, binary.LittleEndian, cells)
		blocks, adler := c.CompressCells(cells)
		got, err := io.ReadAll(flate.NewReader(io.MultiReader(bytes.NewReader(blocks), bytes.NewReader([]byte{3, 0}))))
		if err != nil || !bytes.Equal(got, want) || adler != adler32.Checksum(want) {
			t.Fatalf("%d cells: error %v, same cells %v, same checksum %v", len(cells), err, bytes.Equal(got, want), adler == adler32.Checksum(want))
		}
	}
}
