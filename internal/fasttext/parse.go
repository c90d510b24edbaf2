package fasttext

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/corpuspack/corpuspack/internal/view"
)

// These bound the work for each character and each word of a text, and keep every sum finite.
const (
	maxWidth  = 1 << 16
	maxNgram  = 256
	maxWeight = 1e7
)

// Parse reads a classifier, and checks all of it. The classifier points into data, which must not change. An error gives
// the cause and the remedy.
func Parse(data []byte) (*Classifier, error) {
	r, c := &reader{rest: data}, &Classifier{}
	var err error
	if c.settings, err = r.settings(); err != nil {
		return nil, err
	}
	s := c.settings
	var bucketRows int
	c.dictionary, bucketRows = r.dictionary(s)

	r.part = "input matrix"
	isQuantized := r.flag()
	c.input = r.matrix(isQuantized, int(s.Words)+bucketRows, int(s.Width))
	r.part = "output matrix"
	// This flag is the option -qout, which has no effect unless the first matrix is quantized.
	c.output = r.matrix(r.flag() && isQuantized, int(s.Labels), int(s.Width))
	if r.err != nil {
		return nil, r.err
	}
	c.input.expand()
	c.listSubwords()
	if s.Loss == hierarchicalSoftmax {
		c.tree = newTree(c.dictionary.labelCounts)
	}
	return c, nil
}

// A reader keeps its first error, and gives zeros after it.
type reader struct {
	rest []byte
	part string // that is being read
	err  error
}

// check records a fault unless isSound. It reports whether there has been no fault so far.
func (r *reader) check(isSound bool, fault string) bool {
	if r.err == nil && !isSound {
		r.err = fmt.Errorf("the fastText model is damaged: its %s %s; download or save it again", r.part, fault)
	}
	return r.err == nil
}

func (r *reader) has(size int) bool { return r.check(0 <= size && size <= len(r.rest), "is cut short") }

func (r *reader) bytes(size int) []byte {
	if !r.has(size) {
		return nil
	}
	taken := r.rest[:size:size]
	r.rest = r.rest[size:]
	return taken
}

func (r *reader) integer(size int) int {
	var bits uint64
	for i, b := range r.bytes(size) {
		bits |= uint64(b) << (8 * i)
	}
	unused := 64 - 8*size
	return int(int64(bits<<unused) >> unused)
}

func (r *reader) flag() bool {
	value := r.integer(1)
	return r.check(value == 0 || value == 1, "has a flag that is neither 0 nor 1") && value == 1
}

// weights returns floats that point into the file's bytes. They need not be aligned, which the processors that we build
// for allow.
func (r *reader) weights(count int) []float32 {
	weights := view.As[float32](r.bytes(4 * count))
	const signBit = 1 << 31
	var largest uint32 // without their signs, floats sort as their bits do, with NaN last
	for _, bits := range view.As[uint32](view.Bytes(weights)) {
		largest = max(largest, bits&^signBit)
	}
	r.check(largest <= math.Float32bits(maxWeight), "has a weight that is huge or not a number, as when training diverges")
	return weights
}

func (r *reader) settings() (s Settings, _ error) {
	if !bytes.HasPrefix(r.rest, []byte(Magic)) {
		return s, errNotAModel(r.rest)
	}
	r.part = "header"
	r.bytes(len(Magic))
	version := r.integer(4)
	if r.err == nil && version != 11 && version != 12 {
		return s, fmt.Errorf("the fastText model has version %d, and 11 and 12 are supported; save it with fastText 0.9", version)
	}
	_, _ = binary.Decode(r.bytes(binary.Size(s)), binary.LittleEndian, &s) // r has any error
	if !r.check(s.IsPlausible() && s.Width > 0, "has settings that fastText does not write") {
		return s, r.err
	}
	if version == 11 {
		s.MaxN = 0 // such classifiers had no subwords, whatever they say
	}
	switch {
	case s.Model != Supervised:
		return s, errors.New("this fastText model has word vectors, and is not a classifier; give one from fasttext supervised, or pass this to --vectors")
	case s.Labels == 0:
		return s, errors.New("the fastText classifier has no labels; train it on lines that have words such as __label__spam")
	case s.Width > maxWidth || s.MaxN > maxNgram || s.WordNgrams > maxNgram:
		return s, fmt.Errorf("the fastText model has %d dimensions and n-grams of up to %d, and the limits are %d and %d; train a smaller one", s.Width, max(s.MaxN, s.WordNgrams), maxWidth, maxNgram)
	}
	r.check(s.Buckets > 0 || s.MaxN <= 0 && s.WordNgrams <= 1, "has n-grams, and no buckets for them")
	r.check(int64(s.Words)+int64(s.Buckets) <= math.MaxInt32, "has more rows than fastText can number")
	return s, r.err
}

func errNotAModel(data []byte) error {
	remedy := "give a .bin or .ftz file from fastText 0.1 or later"
	switch head := string(data[:min(len(data), 64)]); {
	case head == "":
		remedy = "it is empty, so download or save it again"
	case strings.HasPrefix(head, "\x1f\x8b") || strings.HasPrefix(head, "PK") || strings.HasPrefix(head, "\x28\xb5\x2f\xfd"):
		remedy = "it is compressed, so unpack it first"
	case strings.HasPrefix(head, "version https://git-lfs"):
		remedy = "it is a pointer of Git LFS, so fetch the model with git lfs pull"
	}
	return errors.New("this is not a fastText model; " + remedy)
}

// dictionary reads the words and labels. It also returns how many rows the buckets have.
func (r *reader) dictionary(s Settings) (d dictionary, bucketRows int) {
	const smallestEntry, bytesPerPair = 10, 8
	r.part = "dictionary"
	pruned := r.integer(8)
	if !r.check(-1 <= pruned && pruned <= int(s.Buckets), "keeps more buckets than there are") || !r.has(smallestEntry*int(s.Entries)) {
		return d, 0
	}
	d.entries, d.words = newTable[uint64](int(s.Entries)), make([]string, 0, s.Words)
	for entry := int32(0); entry < s.Entries && r.err == nil; entry++ {
		text := view.String(r.bytes(bytes.IndexByte(r.rest, 0)))
		r.bytes(1)
		count, isLabel := r.integer(8), r.flag()
		r.check(isLabel == (entry >= s.Words), "mixes words and labels")
		r.check(d.entries.add(Hash(text), entry, head(text)), "repeats a word")
		if isLabel {
			d.labels, d.labelCounts = append(d.labels, strings.ToValidUTF8(text, "\uFFFD")), append(d.labelCounts, int64(count))
		} else {
			d.words = append(d.words, text)
		}
	}
	if pruned < 0 || !r.has(bytesPerPair*pruned) {
		return d, int(s.Buckets)
	}
	d.kept = new(newTable[struct{}](pruned))
	for range pruned {
		if bucket, row := r.integer(4), r.integer(4); r.check(0 <= row && row < pruned, "names a row that is not there") {
			r.check(d.kept.add(uint32(bucket), int32(row), struct{}{}), "repeats a bucket")
		}
	}
	return d, pruned
}

func (r *reader) matrix(isQuantized bool, rows, width int) matrix {
	hasNorms := isQuantized && r.flag()
	m := matrix{rows: r.integer(8), width: r.integer(8)}
	if !r.check(m.rows == rows && m.width == width, fmt.Sprintf("is %d by %d, and should be %d by %d", m.rows, m.width, rows, width)) {
		return m
	}
	if !isQuantized {
		m.values = r.weights(rows * width)
		return m
	}
	m.codes = r.bytes(r.integer(4))
	m.quantizer = r.quantizer(width)
	r.check(len(m.codes) == rows*m.quantizer.parts, "has too many codes or too few")
	if hasNorms {
		m.normCodes = r.bytes(rows)
		m.norms = r.quantizer(1).centroids
	}
	return m
}

func (r *reader) quantizer(rowWidth int) quantizer {
	width, parts, partWidth, lastWidth := r.integer(4), r.integer(4), r.integer(4), r.integer(4)
	isLastSound := 0 < lastWidth && lastWidth <= partWidth
	r.check(width == rowWidth && parts > 0 && isLastSound && (parts-1)*partWidth+lastWidth == width, "has parts that do not add up to a row")
	return quantizer{parts, partWidth, r.weights(rowWidth * centroidCount)}
}
