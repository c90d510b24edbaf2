package pipeline

import (
	"context"
	"fmt"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// misfitWarnings warns if the folder's codebook fits the packs that the run has added badly. It packs a sample of them with a codebook
// made from that sample, whose size is counted too. That gives fewer bytes only if the folder's codebook was made from other text.
func (r *run) misfitWarnings(ctx context.Context, folder string, m *dataset.Manifest) []string {
	const leastText, leastSaving = 100_000, 0.1
	// The sample is taken before any document is dropped.
	textRead := float64(m.TextBytes) * (1 + float64(m.Drops.Total())/float64(max(m.Documents, 1)))
	fittedToAll := r.codebook == nil && r.earlier == nil && textRead <= sampleBytes
	if !format.InfoOf(r.Format).NeedsCodebook || fittedToAll {
		return nil
	}
	codebook, err := format.ReadCodebook(ctx, dataset.CodebookPath(folder))
	if err != nil {
		return nil // the job is done, and does not fail for want of advice
	}
	batches, text := probe(ctx, folder, r.addedShards(m))
	if text < leastText {
		return nil
	}
	saving, err := ownCodebookSaves(codebook.Packer, batches)
	if err != nil || saving < leastSaving {
		return nil
	}
	remedy := "to fit one to all the folder's documents, give the folder as the --input of a job with --format pack and without --codebook"
	if r.codebook == nil && r.earlier == nil {
		remedy = "it was fitted to the starts of the input files, so pack each kind of text in a job of its own"
	}
	return []string{fmt.Sprintf("the codebook fits this text badly, and a sample of it packs %.0f%% smaller under a codebook of its own; %s", 100*saving, remedy)}
}

// probe returns about 3 MB of text, from the starts of some shards that are spread over the list.
func probe(ctx context.Context, folder string, shards []dataset.Shard) (batches []*document.Batch, textBytes int) {
	const probeBytes, mostShards, batchesPerShard = 3_000_000, 4, 8
	count := min(len(shards), mostShards)
	for i := 0; i < count && textBytes < probeBytes; i++ {
		shard := shards[(2*i+1)*len(shards)/(2*count)]
		for batch, err := range dataset.OpenShard(storage.Join(folder, shard.Name), shard.Name, &shard).Batches(ctx) {
			if err != nil || batch.TextBytes() > 2*probeBytes {
				break
			}
			batches, textBytes = append(batches, batch), textBytes+batch.TextBytes()
			if hasItsShare := textBytes*count >= probeBytes*(i+1) || len(batches) >= batchesPerShard*(i+1); hasItsShare {
				break
			}
		}
	}
	return batches, textBytes
}

// ownCodebookSaves returns the share of their bytes that some batches would save.
func ownCodebookSaves(given *huffman.Packer, batches []*document.Batch) (float64, error) {
	counts := huffman.NewCounts()
	for _, batch := range batches {
		counted, err := huffman.CountBatch(batch)
		if err != nil {
			return 0, err
		}
		counts.Merge(counted)
	}
	codebook := counts.Codebook()
	own, err := huffman.NewPacker(codebook)
	if err != nil {
		return 0, err
	}
	sizes := [...]int{1, len(codebook)}
	for i, packer := range []*huffman.Packer{given, own} {
		for _, batch := range batches {
			pack, err := packer.PackBatch(batch)
			if err != nil {
				return 0, err
			}
			sizes[i] += len(pack)
		}
	}
	return 1 - float64(sizes[1])/float64(sizes[0]), nil
}
