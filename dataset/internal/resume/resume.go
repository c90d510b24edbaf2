package resume

import (
	"context"
	"slices"

	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// resume finds what an unfinished run of the job has left that is still right.
func (f *inventory) resume(ctx context.Context, job Job) (*Begun, error) {
	begun := &Begun{Inputs: slices.Clone(job.Inputs)}
	changed := map[int]bool{} // the splits whose shards must be made again
	for i, before := range f.begun.Inputs {
		begun.Inputs[i].Splits = before.Splits
		for split := before.Splits[0]; split <= before.Splits[1] && !isUnchanged(before, job.Inputs[i]); split++ {
			changed[split] = true
		}
	}
	// A more tolerant job may take records that the earlier run skipped.
	takesMore := admitsMore(f.begun.Settings, job.Settings)
	endSplit := f.begun.NextSplit()
	var last document.Position
	for _, r := range f.records {
		isValid, err := f.hasFiles(ctx, r.Shard)
		if err != nil {
			return nil, err
		}
		if takesMore && (r.Skipped > 0 || r.Last.After > 0) { // a batch that gets more records is divided elsewhere
			changed[r.First.Split] = true // from here on, since the later shards would shift
		}
		for split := r.First.Split; split <= r.Last.Split && isValid; split++ {
			isValid = !changed[split] && split < endSplit && begun.Inputs[0].Splits[0] <= split
		}
		startsSplit := r.First.Sequence == 1 && r.First.Before == 0
		if isValid && (startsSplit || r.First.Start() == last.Next()) {
			begun.Done = append(begun.Done, r)
			last = r.Last
		} else if isValid {
			begun.Ahead = append(begun.Ahead, r)
		}
	}
	if takesMore {
		begun.Ahead = nil // nothing says what was skipped in the gaps
	}
	sameDocuments := len(changed) == 0 && !takesMore
	if job.Entangled && !sameDocuments {
		begun.Done, begun.Ahead = nil, nil
	}
	keepsShards := len(begun.Done)+len(begun.Ahead) > 0
	begun.HasCodebook = f.has(layout.CodebookName) && (keepsShards || sameDocuments)
	begun.HasVocabulary = f.has(layout.VocabularyName) && sameDocuments
	if !takesMore {
		begun.signatures = resumableSignatures(f.begun, changed)
	}
	begun.resumed = true
	if formatOf(job.Settings).NeedsCodebook && !f.has(layout.CodebookName) {
		begun.Done, begun.Ahead = nil, nil
	}
	return begun, nil
}

// hasFiles reports whether all the files that a record lists were committed, at their sizes.
func (f *inventory) hasFiles(ctx context.Context, shard manifest.Shard) (bool, error) {
	if shard.Documents == 0 {
		return true, nil
	}
	for _, file := range shard.AllFiles() {
		if !f.has(file.Name) {
			return false, nil
		}
		if info, err := storage.Stat(ctx, f.join(file.Name)); err != nil || info.Size != file.Bytes {
			return false, err
		}
	}
	return true, nil
}
