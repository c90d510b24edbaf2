package fasttext

import (
	"strings"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/internal/kernel"
)

// A predictor holds one goroutine's scratch.
type predictor struct {
	*Classifier
	hidden []float32
	words  []word  // that wait to be looked up
	rows   []int32 // that wait to be added to hidden
	added  int
	hashes []uint32 // of the text's words
	marked []byte   // a word between < and >
	// decoded has room for the rows of a group, if they are quantized. zeros fills up the last group.
	decoded [kernel.Group][]float32
	zeros   []float32
	scores  []float32
}

func newPredictor(c *Classifier) *predictor {
	newRow := func() []float32 { return make([]float32, c.settings.Width) }
	p := &predictor{Classifier: c, hidden: newRow(), zeros: newRow(), scores: make([]float32, c.settings.Labels)}
	for i := range p.decoded {
		p.decoded[i] = newRow()
	}
	return p
}

var isSeparator = [256]bool{' ': true, '\n': true, '\r': true, '\t': true, '\v': true, '\f': true, 0: true}

// embed sets the hidden vector, and reports whether the text has any row.
func (p *predictor) embed(text string) bool {
	clear(p.hidden)
	p.added, p.hashes = 0, p.hashes[:0]
	for start := 0; start < len(text); start++ {
		end, hash := start, uint32(emptyHash)
		for ; end < len(text) && !isSeparator[text[end]]; end++ {
			hash = extend(hash, text[end])
		}
		if text[start:end] == endOfLine {
			break // fastText reads no further
		} else if end > start {
			p.words = append(p.words, word{text: text[start:end], hash: hash})
		}
		if len(p.words) == wordsAtOnce {
			p.addWords()
		}
		start = end
	}
	p.words = append(p.words, word{text: endOfLine, hash: Hash(endOfLine)})
	p.addWords()
	p.addWordNgrams()
	p.flush()
	scale := float32(1 / float64(max(p.added, 1)))
	for i := range p.hidden {
		p.hidden[i] *= scale
	}
	return p.added > 0
}

// A word is one of a text, with the first slot of the dictionary that it may be in.
type word struct {
	text  string
	hash  uint32
	first slot[uint64]
}

const wordsAtOnce = 64

// addWords fetches all the words' slots before it looks at any, so that their waits on memory overlap.
func (p *predictor) addWords() {
	entries := &p.dictionary.entries
	for i := range p.words {
		p.words[i].first = *entries.at(entries.start(p.words[i].hash))
	}
	for i := range p.words {
		w := &p.words[i]
		p.addWord(w.text, w.hash, p.dictionary.find(w))
	}
	clear(p.words) // they would keep the text alive
	p.words = p.words[:0]
}

func (p *predictor) addWord(word string, hash uint32, entry int32) {
	d := &p.dictionary
	if int(entry) >= len(d.words) || entry < 0 && strings.HasPrefix(word, labelPrefix) {
		return
	}
	if p.settings.WordNgrams > 1 {
		p.hashes = append(p.hashes, hash)
	}
	if entry >= 0 && int(entry)+1 < len(d.subwordEnds) {
		p.rows = append(p.rows, d.subwords[d.subwordEnds[entry]:d.subwordEnds[entry+1]]...)
	} else {
		p.addSubwords(word, entry, p.flushIfFull)
	}
	p.flushIfFull()
}

// addSubwords queues a word's own row, if it has one, and those of its character n-grams. It calls pause after each character's.
func (p *predictor) addSubwords(word string, entry int32, pause func()) {
	if entry >= 0 {
		p.rows = append(p.rows, entry)
	}
	minN, maxN, buckets := p.settings.MinN, p.settings.MaxN, uint32(p.settings.Buckets)
	if maxN <= 0 || word == endOfLine {
		return
	}
	p.marked = append(append(append(p.marked[:0], '<'), word...), '>')
	marked := p.marked
	for start := range marked {
		if !utf8.RuneStart(marked[start]) {
			continue
		}
		hash := uint32(emptyHash)
		for n, end := int32(1), start; n <= maxN && end < len(marked); n++ {
			hash = extend(hash, marked[end])
			for end++; end < len(marked) && !utf8.RuneStart(marked[end]); end++ {
				hash = extend(hash, marked[end])
			}
			if isMark := n == 1 && (start == 0 || end == len(marked)); n >= minN && !isMark {
				p.addBucket(hash % buckets)
			}
		}
		pause()
	}
}

func (p *predictor) addWordNgrams() {
	const multiplier = 116049371
	for i, first := range p.hashes {
		hash := uint64(int32(first)) // fastText keeps the hashes as signed numbers
		for _, next := range p.hashes[i+1 : min(i+int(p.settings.WordNgrams), len(p.hashes))] {
			hash = hash*multiplier + uint64(int32(next))
			p.addBucket(uint32(hash % uint64(p.settings.Buckets)))
		}
		p.flushIfFull()
	}
}

func (p *predictor) addBucket(bucket uint32) {
	if row := p.dictionary.bucketRow(bucket); row >= 0 {
		p.rows = append(p.rows, row)
	}
}

// flushIfFull adds the waiting rows once there are many. The processor can fetch many rows at once if nothing else is
// done between them.
func (p *predictor) flushIfFull() {
	const enough = 1024
	if len(p.rows) >= enough {
		p.flush()
	}
}

func (p *predictor) flush() {
	var group [kernel.Group][]float32
	for first := 0; first < len(p.rows); first += kernel.Group {
		for i := range group {
			if first+i < len(p.rows) {
				group[i] = p.input.row(int(p.rows[first+i]), p.decoded[i])
			} else {
				group[i] = p.zeros
			}
		}
		kernel.Add(p.hidden, &group, 1)
	}
	p.added += len(p.rows)
	p.rows = p.rows[:0]
}

// listSubwords works out the rows of the commonest words once, up to a bound on their memory.
func (c *Classifier) listSubwords() {
	const mostRows, longestWord = 1 << 20, 1000
	if c.settings.MaxN <= 0 {
		return
	}
	p, ends := newPredictor(c), []int32{0}
	for entry, word := range c.dictionary.words {
		if len(p.rows) > mostRows || len(word) > longestWord {
			break
		}
		p.addSubwords(word, int32(entry), func() {})
		ends = append(ends, int32(len(p.rows)))
	}
	c.dictionary.subwords, c.dictionary.subwordEnds = p.rows, ends
}
