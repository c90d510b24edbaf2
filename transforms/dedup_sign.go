package transforms

import (
	"context"
	"encoding/gob"

	"github.com/corpuspack/corpuspack/dedup"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/transforms/internal/signatures"
)

func init() {
	gob.Register(signing{})
	registerElement[signatures.Batch]()
	registerDoFn[applyFn[signatures.Batch]]()
	registerDoFn[writeSignaturesFn]()
}

// A signing is the work that gives each document its keys.
type signing struct{ Options DedupOptions }

func (s signing) prepare(ctx context.Context) (batchFunc[signatures.Batch], error) {
	eachDocument, err := s.Options.keysOfDocuments(ctx)
	if err != nil {
		return nil, err
	}
	storable, err := s.Options.storableDocuments(ctx)
	return func(batch *document.Batch) (result[signatures.Batch], error) {
		batch, err := storable(batch)
		if err != nil {
			return result[signatures.Batch]{}, err
		}
		signed := signatures.NewBatch(batch, s.Options.keysPerDocument())
		eachDocument(batch, func(doc document.Doc, keys []dedup.Key) { signed.Add(doc, keys, labels.Hash(doc)) })
		signed.End()
		return undivided(batch, signed), nil
	}, err
}

// storableDocuments returns a function that leaves out the documents whose spans do not fit their tokens. The main pipeline
// skips those, or fails at them. The signatures are the same either way, since a job that has failed may go on with skipping.
func (o DedupOptions) storableDocuments(ctx context.Context) (func(*document.Batch) (*document.Batch, error), error) {
	if !o.Label.hasOffsets() {
		return func(batch *document.Batch) (*document.Batch, error) { return batch, nil }, nil
	}
	tokenizing, err := TokenizeOptions{Rules: o.Rules, Lexicon: o.Lexicon, SkipErrors: true}.Prepare(ctx)
	return func(batch *document.Batch) (*document.Batch, error) {
		fitting, err := tokenizing.Apply(batch)
		if err == nil {
			fitting, err = o.Label.withFittingSpans(fitting)
		}
		if err != nil {
			return nil, err
		}
		fits := map[int]bool{}
		for doc := range fitting.Docs() {
			fits[doc.IndexAsRead()] = true
		}
		return batch.Filter(func(doc document.Doc) bool { return fits[doc.IndexAsRead()] }), nil // it still has the cats
	}, err
}

// keysOfDocuments returns a function that calls use for each document of a batch that has keys.
func (o DedupOptions) keysOfDocuments(ctx context.Context) (func(batch *document.Batch, use func(document.Doc, []dedup.Key)), error) {
	if err := o.Check(); err != nil || o.Method == DedupExact {
		return func(batch *document.Batch, use func(document.Doc, []dedup.Key)) {
			keys := make([]dedup.Key, 1)
			for doc := range batch.Docs() {
				keys[0] = dedup.ExactKey(doc.Text())
				use(doc, keys)
			}
		}, err
	}
	signer, _ := dedup.NewSigner(o.MinHash) // it has been checked
	t, err := loadRuleTokenizer(ctx, o.Rules, o.Lexicon)
	return func(batch *document.Batch, use func(document.Doc, []dedup.Key)) {
		var keys []dedup.Key
		for i, signature := range signer.Signatures(t, batch) {
			keys = signer.AppendKeys(keys[:0], signature)
			use(batch.Doc(i), keys)
		}
	}, err
}

// writeSignaturesFn commits a file for each split, and emits its number. A runner fuses it with [Read], so a split's batches come in order.
type writeSignaturesFn struct {
	Setting searchSetting
	writers map[int]*signatures.Writer
}

func (fn *writeSignaturesFn) StartBundle(func(int)) {
	fn.Teardown()
	fn.writers = map[int]*signatures.Writer{}
}

func (fn *writeSignaturesFn) ProcessElement(ctx context.Context, batch signatures.Batch, emit func(int)) error {
	split := batch.Position.Split
	if fn.writers[split] == nil {
		fn.writers[split] = signatures.NewWriter(string(fn.Setting.Folder), split, fn.Setting.KeysPerDocument)
	}
	if err := fn.writers[split].Add(fn.Setting.Run.fence(ctx), batch); err != nil {
		fn.Teardown()
		return findJob(fn.Setting.JobID).fail(batch.Position, err)
	}
	if batch.Position.Last {
		fn.writers[split].Close()
		delete(fn.writers, split)
		emit(split)
	}
	return nil
}

func (fn *writeSignaturesFn) FinishBundle(func(int)) { fn.Teardown() }

func (fn *writeSignaturesFn) Teardown() {
	for _, w := range fn.writers {
		w.Close()
	}
	fn.writers = nil
}
