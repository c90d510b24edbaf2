package huffman

// A wordCoding is how the records of one version hold their words. All else in a record is the same in both.
type wordCoding interface {
	// read decodes the words. It fails if they are not valid, or have more than limit symbols or spelled bytes.
	read(r *bitReader, w *decodedWords, limit int) bool
	// writer returns the function that writes the words of each document of a batch, given the range of its tokens.
	// That leaves in e.words each token's index in the dictionary, or spelled if it was written so.
	writer(e *batchEncoder) (write func(start, end int), release func())
}
