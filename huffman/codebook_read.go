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
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(2*maxWords*(maxWordBytes+1))) // the option is valid
	return decoder
})

// An openedCodebook is what a file of any version holds, and what follows from that.
type openedCodebook struct {
	version  uint16
	words    wordList
	phrases  []phrase
	grouping *grouping // nil in version 1
	models   [modelCount]model
}

func decodeCodebook(file []byte) (*openedCodebook, error) {
	if err := checkStart(file, codebookMagic, "codebook"); err != nil {
		return nil, err
	}
	if file[6] != 0 || file[7] != 0 {
		return nil, damage(6, 8, "the codebook has flags that this build does not know, so it is damaged or needs a newer corpuspack")
	}
	b, r := &openedCodebook{version: binary.LittleEndian.Uint16(file[4:])}, &sectionReader{}
	// Version 1 has a frame for each of its sections, and version 2 has one for all.
	frames := r.sections[:1]
	if b.version == 1 {
		frames = r.sections[:classesSection]
	}
	if err := decompress(file, frames); err != nil {
		return nil, err
	}
	if b.version > 1 {
		r.split(frames[0])
	}
	r.extra.reset(r.sections[extraBitsSection])
	sorted, sortedLabels := r.words(b.version)
	b.words = wordList{sorted.texts, make([]wordSpan, sorted.len())}
	labels := make([]label, sorted.len(), sorted.len()+min(len(r.sections[phraseRanksSection]), maxPhrases))
	for i, entry := range numberWords(sortedLabels) {
		b.words.spans[entry], labels[entry] = sorted.spans[i], sortedLabels[i]
	}
	steps := 0
	if b.version > 1 {
		b.phrases, labels = r.phrases(b.words, labels)
		b.grouping = newGrouping(labels)
		steps = b.grouping.stepCount()
	}
	for m := range b.models {
		b.models[m] = r.model(alphabet(m, b.words.len(), steps))
	}
	if r.broken || r.extra.left() < 0 {
		return nil, damage(8, len(file), "the codebook's words or codes are not valid")
	}
	return b, nil
}

func decompress(file []byte, frames [][]byte) (err error) {
	at := codebookHeaderSize
	for i := range frames {
		if len(file)-at < 8 || uint64(binary.LittleEndian.Uint32(file[at:])) > uint64(len(file)-at-8) {
			return cutShort(at, len(file), "part %d of the codebook is cut short, or its length is damaged", i+1)
		}
		end := at + 4 + int(binary.LittleEndian.Uint32(file[at:]))
		if crc32.Checksum(file[at:end], castagnoli) != binary.LittleEndian.Uint32(file[end:]) {
			return damage(at, end+4, "part %d of the codebook does not match its checksum", i+1)
		}
		if frames[i], err = sectionDecoder().DecodeAll(file[at+4:end], nil); err != nil {
			return damage(at, end, "part %d of the codebook cannot be decompressed (%v)", i+1, err)
		}
		at = end + 4
	}
	if at < len(file) {
		return damage(at, len(file), "more follows the codebook")
	}
	return nil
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

// split takes the sections' sizes, and then the sections.
func (r *sectionReader) split(content []byte) {
	var sizes [sectionCount]uint64
	for i := range sizes {
		var length int
		if sizes[i], length = binary.Uvarint(content); r.require(length > 0) {
			content = content[length:]
		}
	}
	for i, size := range sizes {
		if r.sections[i] = nil; r.require(size <= uint64(len(content))) {
			r.sections[i], content = content[:size], content[size:]
		}
	}
	r.require(len(content) == 0)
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

// words returns them in byte order, after the empty one.
func (r *sectionReader) words(version uint16) (wordList, []label) {
	ranks, shares, endings := r.sections[ranksSection], r.sections[sharedSection], r.sections[endingsSection]
	if !r.require(len(ranks) <= min(maxWords, len(shares))) {
		ranks = nil
	}
	size := len(endings)
	for _, shared := range shares[:len(ranks)] {
		size += int(shared)
	}
	words, labels := wordList{make([]byte, 0, size), make([]wordSpan, len(ranks)+1)}, make([]label, len(ranks)+1)
	for i, rank := range ranks {
		previous, shared, length := words.at(i), int(shares[i]), bytes.IndexByte(endings, endOfWord)
		if !r.require(length >= 0 && shared <= len(previous) && shared+length <= maxWordBytes) {
			break
		}
		words.texts = append(append(words.texts, previous[:shared]...), endings[:length]...)
		words.spans[i+1], labels[i+1].rank = wordSpan{words.spans[i].end, uint32(len(words.texts))}, rank
		if version > 1 {
			labels[i+1].class = r.byte(classesSection)
		}
		r.require(words.at(i + 1)[shared:] > previous[shared:] && utf8.ValidString(words.at(i+1)))
		endings = endings[length+1:]
	}
	return words, labels
}

// phrases takes the words and their labels, and appends the phrases' labels.
func (r *sectionReader) phrases(words wordList, labels []label) ([]phrase, []label) {
	ranks := r.sections[phraseRanksSection]
	if !r.require(len(ranks) <= maxPhrases) {
		return nil, labels
	}
	phrases, sizes := make([]phrase, len(ranks)), wordSizes(words)
	var p phrase
	for i, rank := range ranks {
		entry := len(labels)
		if gap := r.number(leftsSection, entry); gap > 0 {
			p = phrase{left: (p.left + uint32(gap)) % uint32(entry)}
		}
		p.right = (p.right + uint32(r.number(rightsSection, 2*entry))) % uint32(2*entry)
		size := sizes.of(p)
		if !r.require(p.left > 0 && p.right/2 > 0 && size.fits()) {
			return nil, labels[:words.len()]
		}
		phrases[i], sizes = p, append(sizes, size)
		labels = append(labels, label{joinClasses(labels[p.left].class, labels[p.right/2].class), rank})
	}
	return phrases, labels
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
