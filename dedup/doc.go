// Package dedup finds documents that are copies of each other, or that overlap a test set.
//
// Each document gets one or more keys: that of its text from [ExactKey], or those of its MinHash
// bands from a [Signer]. A [Linker] sorts the keys, and links the documents that share one.
// [Clusters] joins the links, and gives the earliest document of its cluster for each of the others.
// Those two keep what does not fit in memory in temporary files.
//
// Normalizing, shingles, hashes and bands are datatrove's, so the signatures and the clusters are the same as there.
//
// An [Index] holds the 12-grams of some texts, and finds the documents that have any of them.
package dedup
