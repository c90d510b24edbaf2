// Package vectors holds tables of word vectors.
//
// [Open] reads a [Table] from a file in any of the usual formats, or from a spaCy
// model, and [Table.Save] writes one. [Table.Attach] gives documents the vectors
// that spaCy's doc.vector would, and [Table.MostSimilar] finds neighbours.
//
// docs/vectors.md describes the formats.
package vectors
