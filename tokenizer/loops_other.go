//go:build !amd64 || purego

package tokenizer

func classify(classes []byteClasses, text []byte) { classifyGo(classes, text) }

func makeKeys(c *chunker, blocks []blockEnds, found []chunk, buckets []cacheBucket) (longs int) {
	return makeKeysGo(c, blocks, found, buckets)
}

func copyHits(dst []token, chunks []chunk, buckets []cacheBucket) (tokens, hits int) {
	return copyHitsGo(dst, chunks, buckets)
}

func prefetch(*cacheBucket) {}
