// Package transforms holds each step of a corpuspack job as a Beam transform:
//
//	Read -> Tokenize -> [AttachVectors] -> [Filter] -> Bind or Pack -> Write -> CollectShards
//	Read -> Tokenize -> Count -> MergeCounts -> WriteCodebook        (a run of its own, before Pack)
//	FromRecords -> Tokenize -> ToDocs, or Bind -> MergeBytes         (for a stream of your own)
//
// For training there are also HoldOut before Tokenize, and after it Label, Cut, AttachRows, and
// Deal with Gather. WriteLabels and WriteVocabulary are the first passes that those may need.
//
// Documents flow between the steps in batches, as PCollection<*document.Batch>.
// Steps of your own can go in between, under three rules:
//
//   - Never change a batch. Emit a new one, as [document.Batch.Filter] does.
//   - Emit one batch for each that you receive, at the same position, even if it
//     is empty. A missing position fails the job, since it looks like lost documents.
//     If your step makes documents much larger, emit the parts that [document.Divide]
//     gives in place of the one batch, as Label, Cut and AttachVectors do.
//   - Keep batches away from shuffles and side inputs if you can. The result is
//     still right, but the local runners hold all that crosses one in memory.
//
// In the process that built the graph, each step works on several batches at
// once and keeps their order, so the direct runner uses every core. On a
// cluster's workers, and under windows, it works on one at a time, since the
// runner brings the parallelism.
//
// The counters are in the namespace "corpuspack": input_bytes, documents_read,
// text_bytes, tokens, documents_dropped, documents_written, shards and bytes_written.
package transforms
