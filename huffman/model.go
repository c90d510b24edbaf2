package huffman

import "math/bits"

// A model codes a symbol in its context. A context may have a code of its own
// for the symbols that often follow it; the rest escape to the global code.
type model struct {
	global   code
	contexts []contextCode // ascending
}

type contextCode struct {
	context uint32
	code    code // its last symbol is the escape
}

// span returns the length of a table that is indexed by context.
func (m *model) span() int {
	if len(m.contexts) == 0 {
		return 0
	}
	return int(m.contexts[len(m.contexts)-1].context) + 1
}

// A modelDecoder is a model laid out for reading.
type modelDecoder struct {
	table      decodeTable
	global     tableEntry
	byContext  []tableEntry
	shortBytes *shortBytes // only in a model for bytes
}

func newModelDecoder(m *model) *modelDecoder {
	d := &modelDecoder{byContext: make([]tableEntry, m.span())}
	d.global = d.table.add(m.global)
	for i := range d.byContext {
		d.byContext[i] = d.global
	}
	for _, c := range m.contexts {
		d.byContext[c.context] = d.table.add(c.code)
	}
	return d
}

func (d *modelDecoder) read(r *bitReader, context uint32) uint32 {
	symbol, length := d.decode(context, r.peek())
	r.at += length
	return symbol
}

// decode returns the symbol that the window starts with, and its length with any escape.
func (d *modelDecoder) decode(context uint32, window uint64) (symbol uint32, length uint) {
	entry := d.global
	if int(context) < len(d.byContext) {
		entry = d.byContext[context]
	}
	if symbol, length = d.table.decode(entry, window); symbol != escape {
		return symbol, length
	}
	symbol, rest := d.table.decode(d.global, window<<(length&63))
	return symbol, length + rest
}

// eachPrefix calls use for each symbol of a context that takes at most width bits, with the range of the numbers of that width which start with it.
func (d *modelDecoder) eachPrefix(context uint32, width uint, use func(symbol uint32, length uint, first, end int)) {
	for prefix := 0; prefix < 1<<width; {
		symbol, length := d.decode(context, uint64(prefix)<<(64-width))
		end := prefix + 1<<(width-min(length, width))
		if length <= width {
			use(symbol, length, prefix, end)
		}
		prefix = end
	}
}

// A modelEncoder is a model laid out for writing. Each context has a small hash
// table of its own, so that the common ones stay in the processor's cache.
type modelEncoder struct {
	global    []codeword  // by symbol
	byContext []hashTable // the last is for every later context
	slots     []coded     // the first is left empty, for contexts that have no code
}

type hashTable struct {
	offset, mask uint32
	escape       codeword
}

func (h hashTable) home(symbol uint32) uint32 { return symbol * 0x9E3779B1 >> 8 & h.mask }

func newModelEncoder(m *model) *modelEncoder {
	e := &modelEncoder{global: make([]codeword, m.global[len(m.global)-1].symbol+1), byContext: make([]hashTable, m.span()+1)}
	for _, x := range m.global {
		e.global[x.symbol] = x.codeword
	}
	size := uint32(1)
	for _, c := range m.contexts {
		symbols := len(c.code) - 1
		e.byContext[c.context] = hashTable{size, 1<<bits.Len(uint(symbols*3/2)) - 1, c.code[symbols].codeword}
		size += e.byContext[c.context].mask + 1
	}
	e.slots = make([]coded, size)
	for _, c := range m.contexts {
		for _, x := range c.code[:len(c.code)-1] {
			*e.slot(e.byContext[c.context], x.symbol) = x
		}
	}
	return e
}

// slot returns the place of a symbol in a table, or the free one where it belongs.
func (e *modelEncoder) slot(h hashTable, symbol uint32) *coded {
	for i := h.home(symbol); ; i = (i + 1) & h.mask {
		if s := &e.slots[h.offset+i]; s.symbol == symbol || s.codeword == 0 {
			return s
		}
	}
}

func (e *modelEncoder) knows(symbol uint32) bool {
	return int(symbol) < len(e.global) && e.global[symbol] != 0
}

func (e *modelEncoder) table(context uint32) hashTable {
	return e.byContext[min(int(context), len(e.byContext)-1)]
}

// touch brings the slots for a chain of symbols, each the context of the next, into the processor's cache.
func (e *modelEncoder) touch(context uint32, symbols []uint32) (sum codeword) {
	for _, symbol := range symbols {
		h := e.table(context)
		sum += e.slots[h.offset+h.home(symbol)].codeword
		context = symbol
	}
	return sum
}

// codeword returns the bits of a symbol that the model knows, with any escape.
func (e *modelEncoder) codeword(context, symbol uint32) (bits uint64, length uint) {
	h := e.table(context)
	if c := e.slot(h, symbol).codeword; c != 0 {
		return uint64(c.bits()), c.length()
	}
	c := e.global[symbol]
	return uint64(h.escape.bits())<<c.length() | uint64(c.bits()), h.escape.length() + c.length()
}

// write writes a symbol that the model knows.
func (e *modelEncoder) write(w *bitWriter, context, symbol uint32) {
	h := e.table(context)
	c := e.slot(h, symbol).codeword
	if c == 0 {
		w.write(h.escape.bits(), h.escape.length())
		c = e.global[symbol]
	}
	w.write(c.bits(), c.length())
}
