//go:build !amd64 || purego

package huffman

func (s *stepReader) takeCommon(c *stepCursor) { s.takeCommonGo(c) }
