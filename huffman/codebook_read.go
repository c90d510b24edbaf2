package huffman

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"sync"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"
)

var sectionDecoder = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxWords*(maxWordBytes+1))) // the option is valid
	return decoder
})

func decodeCodebook(file []byte) (*codebook, error) {
	if err := checkStart(file, codebookMagic, codebookVersion, "codebook"); err != nil {
		return nil, err
	}
	if file[6] != 0 || file[7] != 0 {
		return nil, damage(6, 8, "the codebook has flags that this build does not know, so it is damaged or needs a newer corpuspack")
	}
	r, at := &sectionReader{}, 8
	for i := range r.sections {
		if len(file)-at < 8 || uint64(binary.LittleEndian.Uint32(file[at:])) > uint64(len(file)-at-8) {
			return nil, cutShort(at, len(file), "section %d of the codebook is cut short, or its length is damaged", i+1)
		}
		end := at + 4 + int(binary.LittleEndian.Uint32(file[at:]))
		if crc32.Checksum(file[at:end], castagnoli) != binary.LittleEndian.Uint32(file[end:]) {
			return nil, damage(at, end+4, "section %d of the codebook does not match its checksum", i+1)
		}
		var err error
		if r.sections[i], err = sectionDecoder().DecodeAll(file[at+4:end], nil); err != nil {
			return nil, damage(at, end, "section %d of the codebook cannot be decompressed (%v)", i+1, err)
		}
		at = end + 4
	}
	if at < len(file) {
		return nil, damage(at, len(file), "more follows the codebook")
	}
	r.extra.data = r.sections[extraBitsSection]
	b := &codebook{}
	b.words = r.words()
	for m := range b.models {
		b.models[m] = r.model(alphabet(m, len(b.words)+1))
	}
	if r.broken || r.extra.left() < 0 {
		return nil, damage(8, len(file), "the codebook's words or codes are not valid")
	}
	return b, nil
}

// A sectionReader turns broken at the first thing that is wrong, and then reads zeros.
type sectionReader struct {
	sections [sectionCount][]byte
	extra    bitReader
	broken   bool
}

func (r *sectionReader) require(holds bool) bool {
	r.broken = r.broken || !holds
	return !r.broken
}

func (r *sectionReader) byte(section int) (value byte) {
	if r.require(len(r.sections[section]) > 0) {
		value = r.sections[section][0]
		r.sections[section] = r.sections[section][1:]
	}
	return value
}

// number reads a number that must be under limit.
func (r *sectionReader) number(section, limit int) int {
	n := int(r.byte(section))
	if n > 1 && r.require(n < 31) {
		n = 1<<(n-1) + int(r.extra.read(uint(n-1)))
	}
	if !r.require(n < limit) {
		return 0
	}
	return n
}

func (r *sectionReader) words() (words []dictionaryWord) {
	previous := ""
	for len(r.sections[ranksSection]) > 0 && r.require(len(words) < maxWords) {
		rank, shared := r.byte(ranksSection), int(r.byte(sharedSection))
		ending, rest, found := bytes.Cut(r.sections[endingsSection], []byte{endOfWord})
		if r.require(found && shared <= len(previous) && shared+len(ending) <= maxWordBytes) {
			text := previous[:shared] + string(ending)
			r.require(text > previous && utf8.ValidString(text))
			words = append(words, dictionaryWord{text, rank})
			previous = text
			r.sections[endingsSection] = rest
		}
	}
	return words
}

func (r *sectionReader) model(size, required int) (m model) {
	for symbol := range r.number(countsSection, size+1) {
		if length := r.byte(globalLengthsSection); length > 0 {
			m.global = append(m.global, coded{uint32(symbol), codeword(length)})
		}
	}
	r.require(len(m.global) >= required && int(m.global[required-1].symbol) == required-1 && m.global.assign())
	room, context := maxContextEntries, 0
	for count := r.number(countsSection, size+1); count > 0 && !r.broken; count-- {
		context += r.number(countsSection, size-context)
		c, symbol := make(code, 2+r.number(countsSection, min(size, room-1))), 0
		for i := range c {
			c[i] = coded{escape, codeword(r.byte(lengthsSection))}
			if i < len(c)-1 {
				symbol += r.number(gapsSection, size-symbol)
				c[i].symbol = uint32(symbol)
				symbol++
			}
		}
		r.require(c.assign())
		m.contexts = append(m.contexts, contextCode{uint32(context), c})
		room -= len(c)
		context++
	}
	return m
}
