// Package input finds a corpus's files, divides them into splits, and reads
// their records.
//
// [NewPlan] works from names and sizes, so a plan is the same on any machine.
// [Plan.Batches] reads it on one goroutine, and the transform Read does so in a pipeline.
//
// To read splits in parallel without Beam, give [Plan.Align] a [Survey] of each that
// needs one. [Split.Blocks] then reads a split, doing only what has to be done in order:
// decompressing, and finding where records end. [Block.Batch] does the rest, and
// may run on any goroutine.
//
// [Arrivals] makes plans of the files that come to a folder over time.
package input
