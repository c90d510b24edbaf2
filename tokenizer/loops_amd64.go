//go:build !purego

package tokenizer

import "golang.org/x/sys/cpu"

var hasAssembly = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

func classify(classes []byteClasses, text []byte) {
	if hasAssembly {
		classifyAVX2(classes, text[:len(classes)*blockBytes])
	} else {
		classifyGo(classes, text)
	}
}

func makeKeys(c *chunker, blocks []blockEnds, found []chunk, buckets []cacheBucket) (longs int) {
	if hasAssembly {
		return makeKeysBMI(c, blocks, found, buckets)
	}
	return makeKeysGo(c, blocks, found, buckets)
}

func copyHits(dst []token, chunks []chunk, buckets []cacheBucket) (tokens, hits int) {
	if hasAssembly {
		return copyHitsAVX2(dst[:inlineTokens*len(chunks)+1], chunks, buckets)
	}
	return copyHitsGo(dst, chunks, buckets)
}

//go:noescape
func classifyAVX2(classes []byteClasses, text []byte)

//go:noescape
func makeKeysBMI(c *chunker, blocks []blockEnds, found []chunk, buckets []cacheBucket) (longs int)

//go:noescape
func copyHitsAVX2(dst []token, chunks []chunk, buckets []cacheBucket) (tokens, hits int)

//go:noescape
func prefetch(bucket *cacheBucket)
