package huffman

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math/bits"

	"github.com/klauspost/compress/zstd"
)

const (
	codebookMagic      = "CPCB"
	codebookHeaderSize = 8

	maxWords        = 1 << 19
	maxWordBytes    = 255 // of a phrase too
	maxPhrases      = 1 << 18
	maxPhraseTokens = 32
	// With the global code, so many entries keep a decoding table within its 26 bits of offset.
	maxContextEntries = 3 << 19
	endOfWord         = 0xFF // no byte of UTF-8
)

// A codebook's sections. Each holds values of one kind, so that it compresses well.
const (
	ranksSection = iota
	sharedSection
	endingsSection
	globalLengthsSection
	lengthsSection
	countsSection
	gapsSection
	extraBitsSection
	// Version 1 ends here.
	classesSection
	phraseRanksSection
	leftsSection
	rightsSection
	sectionCount
)

// A codebook is the content of a file of the latest version.
type codebook struct {
	// The words and their labels are in byte order, after the empty one.
	words       wordList
	labels      []label
	phrases     []phrase
	phraseRanks []uint8
	models      [modelCount]model
}

// numberWords returns each word's dictionary index, from 1, by falling rank and
// then by bytes. Small indexes for common words make small gaps in the codebook,
// and keep those words together in memory.
func numberWords(labels []label) []uint32 {
	var next [256]uint32
	for _, w := range labels[1:] {
		next[w.rank]++
	}
	for rank, first := len(next)-1, uint32(1); rank >= 0; rank-- {
		next[rank], first = first, first+next[rank]
	}
	indexes := make([]uint32, len(labels))
	for i, w := range labels[1:] {
		indexes[i+1] = next[w.rank]
		next[w.rank]++
	}
	return indexes
}

func (b *codebook) encode() []byte {
	var sections [sectionCount][]byte
	var extra bitWriter
	put := func(section int, value byte) { sections[section] = append(sections[section], value) }
	// A number is its length in bits, in a section, and its bits after the first.
	putNumber := func(section int, n uint32) {
		length := uint(bits.Len32(n))
		put(section, byte(length))
		if length > 1 {
			extra.write(n-1<<(length-1), length-1)
		}
	}
	previous := ""
	for i, w := range b.labels[1:] {
		text, shared := b.words.at(i+1), 0
		for shared < min(len(previous), len(text)) && previous[shared] == text[shared] {
			shared++
		}
		put(ranksSection, w.rank)
		put(classesSection, w.class)
		put(sharedSection, byte(shared))
		sections[endingsSection] = append(append(sections[endingsSection], text[shared:]...), endOfWord)
		previous = text
	}
	var last phrase
	for i, p := range b.phrases {
		// Phrases come in ascending runs, so the step from the one before is small. It wraps around at the phrase's own entry.
		entry := uint32(b.words.len() + i)
		put(phraseRanksSection, b.phraseRanks[i])
		putNumber(leftsSection, (entry+p.left-last.left)%entry)
		if p.left != last.left {
			last.right = 0
		}
		putNumber(rightsSection, (2*entry+p.right-last.right)%(2*entry))
		last = p
	}
	for _, m := range b.models {
		lengths := make([]byte, m.global[len(m.global)-1].symbol+1)
		for _, x := range m.global {
			lengths[x.symbol] = byte(x.codeword.length())
		}
		sections[globalLengthsSection] = append(sections[globalLengthsSection], lengths...)
		putNumber(countsSection, uint32(len(lengths)))
		putNumber(countsSection, uint32(len(m.contexts)))
		nextContext := uint32(0)
		for _, c := range m.contexts {
			putNumber(countsSection, c.context-nextContext)
			putNumber(countsSection, uint32(len(c.code)-2))
			nextSymbol := uint32(0)
			for _, x := range c.code {
				put(lengthsSection, byte(x.codeword.length()))
				if x.symbol != escape {
					putNumber(gapsSection, x.symbol-nextSymbol)
				}
				nextSymbol = x.symbol + 1
			}
			nextContext = c.context + 1
		}
	}
	sections[extraBitsSection] = extra.finish()

	frame := compress(sections[:])
	file := binary.LittleEndian.AppendUint32([]byte(codebookMagic), latestVersion)
	file = append(binary.LittleEndian.AppendUint32(file, uint32(len(frame))), frame...)
	return binary.LittleEndian.AppendUint32(file, crc32.Checksum(file[codebookHeaderSize:], castagnoli))
}

// compress returns one zstd frame of the sections' sizes and then the sections. Each starts a block, and so has a code of its own.
func compress(sections [][]byte) []byte {
	var sizes []byte
	total := 0
	for _, section := range sections {
		sizes, total = binary.AppendUvarint(sizes, uint64(len(section))), total+len(section)
	}
	// The options are valid, and writing to memory cannot fail.
	var frame bytes.Buffer
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBetterCompression), zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20))
	encoder.ResetContentSize(&frame, int64(len(sizes)+total))
	for _, section := range append([][]byte{sizes}, sections...) {
		_, _ = encoder.Write(section)
		_ = encoder.Flush()
	}
	_ = encoder.Close()
	return frame.Bytes()
}
