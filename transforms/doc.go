// Package transforms holds each step of a corpuspack job as a Beam transform:
//
//	Read -> steps -> Encode -> Write -> CollectShards
//	Read -> steps -> Count -> MergeCounts -> WriteCodebook     (a run of its own, before packs)
//	Arrange -> steps -> Encode -> Write or WriteWindows        (for a PCollection of your own)
//	FromRecords -> steps -> ToDocs, or Bind -> MergeBytes      (for a stream that stays a stream)
//
// Documents flow in batches, as PCollection<*document.Batch>. A [Step] makes one batch of another, and [Apply] runs
// one on every core. [Tokenize], [Filter], [HoldOut], [Label], [Cut], [AttachVectors] and [AttachRows] are steps.
// [SampleOptions], [ClassifyOptions], [WhereOptions], [FilterOptions], [NotInOptions], [DedupOptions] and
// [PatternOptions] are steps to give to Apply. [WriteLabels], [WriteVocabulary] and [FindDuplicates] are passes, whose
// files some steps need in a later pipeline. [Deal] and [Gather] shuffle a folder's documents.
//
// A ParDo of your own can stand among the steps too, under three rules:
//
//   - Never change a batch. Emit a new one, as [document.Batch.Drop] does.
//   - Emit one batch for each that you receive, at the same position and with its account, even if it is
//     empty. A missing position fails the job, since it looks like lost documents. If you make
//     documents much larger, emit the parts that [document.Divide] gives in place of the one batch.
//   - Keep batches away from shuffles and side inputs if you can. The result is
//     still right, but the local runners hold all that crosses one in memory.
//
// In the process that built the graph, each step works on several batches at
// once and keeps their order, so the direct runner uses every core. On a
// cluster's workers, and under windows, it works on one at a time, since the
// runner brings the parallelism. [Filter] always works on one at a time.
//
// The counters are in the namespace "corpuspack": input_bytes, documents_read,
// text_bytes, tokens, documents_dropped, documents_written, shards and bytes_written.
package transforms
