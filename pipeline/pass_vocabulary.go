package pipeline

import (
	"context"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/assets"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/transforms"
)

// A vocabularyPass lists the words that token rows stand for: those of a lexicon, or else those of the corpus.
// A held-out set gets the vocabulary of the set that is trained on.
type vocabularyPass struct {
	side, lexicon string
	maxRows       int
}

func (v vocabularyPass) describe() passInfo {
	info := passInfo{
		artefact: "vocabulary", readsInput: v.lexicon == "", needsAllInput: v.lexicon == "",
		isStored: func(b *dataset.Begun) bool { return b.HasVocabulary },
	}
	if v.maxRows > 0 {
		info.options = map[string]any{"max-rows": v.maxRows}
	}
	return info
}

func (v vocabularyPass) run(ctx context.Context, f *folderRun) (err error) {
	var words []string
	switch {
	case v.side == dataset.Dev:
		words, err = dataset.ReadVocabulary(ctx, storage.Join(storage.Parent(f.path), dataset.Train))
	case v.lexicon != "":
		words, err = v.wordsOfLexicon(ctx)
	default:
		p, s := beam.NewPipelineWithRoot()
		transforms.WriteVocabulary(s, f.path, v.maxRows, f.documents(s, f.plan.Whole()), f.inJob())
		_, err = f.runPipeline(ctx, p, v.describe().artefact)
		return err
	}
	if err != nil {
		return err
	}
	return dataset.WriteVocabulary(ctx, f.path, words)
}

func (v vocabularyPass) wordsOfLexicon(ctx context.Context) (words []string, _ error) {
	lexicon, _, err := assets.Lexicon(ctx, v.lexicon)
	if err != nil {
		return nil, err
	}
	for word := range lexicon.All() {
		words = append(words, word.Text())
		if len(words) == v.maxRows {
			break
		}
	}
	if len(words) == 0 {
		return nil, fmt.Errorf("%s: the lexicon has no words to give rows to; leave out --lexicon for those of the corpus", v.lexicon)
	}
	return words, nil
}
