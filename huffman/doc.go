// Package huffman stores each tokenized document as a Huffman-coded record, at
// about a quarter of its text's size, so that any one can be read alone.
//
// [Counts] gathers frequencies and makes a codebook of them. A [Packer] codes
// documents under a codebook, whether or not it has seen their words. A [File]
// is records with their checksums and indexes, and a [Merger] joins files.
//
// A record has its words as a series of steps: a word or a phrase of the dictionary, a match with what the
// document has had before, or a word that it spells. Records and codebooks of version 1 have a symbol for each
// token instead. Both are read and written, and a codebook decides which.
//
// docs/formats.md specifies the bytes.
package huffman
