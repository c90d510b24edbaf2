//go:build !purego

package huffman

// takeCommon is [stepReader.takeCommonGo], and also asks the processor for the cell of each step, which Go has no way to do.
// Decoding mostly waits for the step before, so the cells come from memory in that time.
func (s *stepReader) takeCommon(c *stepCursor) { takeSteps(s, c, c.peek()) }

//go:noescape
func takeSteps(s *stepReader, c *stepCursor, window uint64)
