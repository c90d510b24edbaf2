package pipeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/lang"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/internal/unsegmented"
)

const (
	// English has about five bytes of text for a token, and unsegmented text over twenty.
	longTokenBytes = 6
	// A shard with less text than this takes no time to read.
	smallShardBytes = 100_000
)

// characterWarnings says that Chinese is cut into characters, wherever the job might seem to use words.
func (o Options) characterWarnings() (warnings []string) {
	if o.Tokenizer != lang.Chinese {
		return nil
	}
	if o.tokenizes() && o.Input.TokensKey == "" {
		warnings = append(warnings, `zh cuts text into characters, as spacy.blank("zh") does, and these are not words; for words, `+lang.SegmenterRemedy)
	}
	if len(o.Filters) > 0 {
		warnings = append(warnings, "under zh the filters count each character as a word, so thresholds that were made for words do not fit, "+
			"and by default gopher-quality drops every document; set your own with --filter-config")
	}
	return warnings
}

// unsegmentedWarnings looks for text without spaces in one of the shards that the run has
// added: the one with the longest tokens.
func (r *run) unsegmentedWarnings(ctx context.Context, folder string, m *dataset.Manifest) []string {
	shards := r.addedShards(m)
	if len(shards) == 0 || r.Input.TokensKey != "" { // given tokens are a segmenter's words, however long
		return nil
	}
	tokenBytes := func(s dataset.Shard) float64 { return float64(s.TextBytes) / float64(max(s.Tokens, 1)) }
	shard := slices.MaxFunc(shards, func(a, b dataset.Shard) int { return cmp.Compare(tokenBytes(a), tokenBytes(b)) })
	if tokenBytes(shard) < longTokenBytes && shard.TextBytes >= smallShardBytes {
		return nil
	}
	stored := dataset.OpenShard(storage.Join(folder, shard.Name), shard.Name, &shard)
	defer func() { _ = stored.Close() }()
	var sample unsegmented.Sample
	for batch, err := range stored.Batches(ctx) {
		if err != nil {
			break // the job is done, and does not fail for want of advice
		}
		if sample.Add(batch); sample.Full() {
			break
		}
	}
	return sample.Warnings()
}
