//go:build !amd64 || purego

package huffman

func (s *stepReader) decodeCommon(r *bitReader, actions *[blockSymbols]action, n int, context uint32, _ []cell) (int, uint32) {
	return s.decodeCommonGo(r, actions, n, context)
}
