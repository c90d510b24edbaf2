// Package huffman stores each tokenized document as a Huffman-coded record, at
// about a quarter of its text's size, so that any one can be read alone.
//
// [Counts] gathers frequencies and makes a codebook of them. A [Packer] codes
// documents under a codebook, whether or not it has seen their words. A [File]
// is records with their checksums and indexes, and a [Merger] joins files.
//
// docs/formats.md specifies the bytes.
package huffman
