package tokenizer

// forgetRareWords starts a new generation if the store of words is full. It is only called between batches.
//
// The first entry of a bucket most often holds a chunk that has recurred. Those entries are kept with their words,
// up to half the store's limit, so that the common words need not be learned again. All other entries are removed.
func (t *Tokenizer) forgetRareWords() {
	if !t.words.IsFull() {
		return
	}
	kept, keptCount := &t.selection, uint32(0)
	kept.Reset(t.words.Lexemes())
	t.cache.emptySpill()
	for i := range t.cache.buckets {
		bucket := &t.cache.buckets[i]
		bucket[1] = cacheEntry{}
		if int(keptCount) > t.maxWords/2 {
			bucket[0] = cacheEntry{}
		}
		// A pinned word keeps its index. The token of any other word has no flags, and gets the next index after the pinned ones.
		for j, tok := range bucket[0].tokens[:bucket[0].count] {
			if word := t.rules.wordOf(tok); word >= t.pinned {
				number := kept.Select(word) // from 1
				bucket[0].tokens[j] = token(t.pinned - 1 + number)
				keptCount = max(keptCount, number)
			}
		}
	}
	words := kept.Lexemes()
	t.words.Trim()
	t.words.AddAll(words) // in order, so that each gets the index that its tokens now have
}
