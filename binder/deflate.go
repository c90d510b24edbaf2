package binder

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash"
	"hash/adler32"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
)

// deflated is part of a DEFLATE stream: whole blocks, none of them final, that
// end on a byte and refer to nothing before them. Such parts can be concatenated.
type deflated struct {
	parts     []part
	plainSize int64
	adler     uint32 // of the plain bytes, if there are any
}

// A part is compressed bytes, in memory or left in their file.
type part struct {
	memory []byte
	file   *io.SectionReader // only ever read at an offset, so that it can be shared
}

func inMemory(blocks []byte, plainSize int64, adler uint32) deflated {
	return deflated{[]part{{memory: blocks}}, plainSize, adler}
}

func (d *deflated) checksum() uint32 {
	if d.plainSize == 0 {
		return 1
	}
	return d.adler
}

func (d *deflated) append(next deflated) {
	// Adler-32 is a sum of the bytes, from 1, and a sum of its running values.
	// Each running value of next is higher by the sum of the bytes before it.
	const modulus = 65521
	first, second := int64(d.checksum()), int64(next.checksum())
	before := first&0xFFFF + modulus - 1
	low := (before + second&0xFFFF) % modulus
	high := (first>>16 + second>>16 + next.plainSize%modulus*before) % modulus

	d.adler = uint32(high<<16 | low)
	d.plainSize += next.plainSize
	d.parts = append(d.parts, next.parts...)
}

// stored wraps a few bytes in a block without compressing them.
func stored(plain []byte) deflated {
	block := binary.LittleEndian.AppendUint16([]byte{0}, uint16(len(plain)))
	block = binary.LittleEndian.AppendUint16(block, ^uint16(len(plain)))
	return inMemory(append(block, plain...), int64(len(plain)), adler32.Checksum(plain))
}

// level is for all but the rows. Level 5 would gain under 2% of a shard, for a tenth of a job's time.
const level = 1

type compressor struct {
	in        *bufio.Writer
	flate     *flate.Writer
	out       bytes.Buffer
	adler     hash.Hash32
	plainSize int64
}

var compressors = sync.Pool{New: func() any {
	c := &compressor{adler: adler32.New()}
	c.in = bufio.NewWriterSize(c, 32<<10)
	c.flate, _ = flate.NewWriter(&c.out, level) // fails only for a bad level
	return c
}}

// compress returns what fill writes, compressed. Writes to w cannot fail.
func compress(fill func(w *bufio.Writer)) deflated {
	c := compressors.Get().(*compressor)
	defer compressors.Put(c)
	c.out.Reset()
	c.flate.Reset(&c.out)
	c.adler.Reset()
	c.plainSize = 0
	fill(c.in)
	_ = c.in.Flush()
	if c.plainSize == 0 {
		return deflated{}
	}
	_ = c.flate.Flush()
	return inMemory(bytes.Clone(c.out.Bytes()), c.plainSize, c.adler.Sum32())
}

func (c *compressor) Write(plain []byte) (int, error) {
	_, _ = c.adler.Write(plain)
	c.plainSize += int64(len(plain))
	return c.flate.Write(plain)
}
