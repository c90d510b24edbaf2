package transforms

import (
	"context"
	"errors"
	"fmt"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/dedup"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/transforms/internal/signatures"
)

func init() { RegisterStep(DedupOptions{}) }

// The methods of finding duplicates. Each is also the reason for which a copy is dropped.
const (
	DedupExact = "exact" // the same text
	DedupNear  = "near"  // a MinHash band in common
)

// DedupOptions say how to find duplicates, which takes two pipelines on one plan. The first has [FindDuplicates]. In the second,
// the options are a [Step] that drops all but the earliest document of each cluster. The steps before must be the same in both.
type DedupOptions struct {
	Method string
	// MinHash, and the tokenizer's Rules and Lexicon, are for [DedupNear].
	MinHash        dedup.MinHash
	Rules, Lexicon string
	// Label is the step that stores entities or spans later, if there is one. It needs Rules and Lexicon too. A document
	// that it will refuse is not compared, so that such a document is never the one that is kept.
	Label LabelOptions
	// Folder is the output, which [dataset.Begin] has readied with the step's identity among its settings.
	Folder string
}

// Name returns "dedup".
func (DedupOptions) Name() string { return "dedup" }

// NeedsTokens returns false.
func (DedupOptions) NeedsTokens() bool { return false }

// Check refuses an unknown method, or parameters that it cannot use.
func (o DedupOptions) Check() error {
	switch {
	case o.Method != DedupNear && o.MinHash != dedup.MinHash{}:
		return errors.New("--dedup-bands, --dedup-band-size and --dedup-ngram are for MinHash; add --dedup near")
	case o.Method != DedupNear && o.Method != DedupExact:
		return fmt.Errorf("--dedup %q is not known; use %s or %s", o.Method, DedupExact, DedupNear)
	}
	return o.MinHash.Validate()
}

// Identity records the method, and for MinHash its parameters and the tokenizer's rules.
func (o DedupOptions) Identity(ctx context.Context) (dataset.Settings, error) {
	if err := o.Check(); err != nil || o.Method == DedupExact {
		return dataset.Settings{Options: map[string]any{layout.DedupOption: o.Method}}, err
	}
	s, err := TokenizeOptions{Rules: o.Rules, Lexicon: o.Lexicon}.Identity(ctx)
	if err != nil {
		return s, err
	}
	m := o.MinHash.WithDefaults()
	s.Options[layout.DedupOption] = o.Method
	s.Options["dedup-bands"], s.Options["dedup-band-size"], s.Options["dedup-ngram"] = m.Bands, m.BandSize, m.NGram
	return s, nil
}

func (o DedupOptions) keysPerDocument() int {
	if o.Method == DedupExact {
		return 1
	}
	return o.MinHash.WithDefaults().Bands
}

// Prepare opens the list of copies that [FindDuplicates] has committed. The list identifies a document by its place in
// the input, since ids may repeat.
func (o DedupOptions) Prepare(ctx context.Context) (Prepared, error) {
	found, err := layout.ReadComparison(ctx, o.Folder)
	if err != nil {
		return Prepared{}, err
	}
	ctx = context.WithoutCancel(ctx) // a runner may end it after the setup, and the file is read later
	all, err := signatures.OpenCopies(ctx, o.Folder, found.Copies.Name)
	return Prepared{Apply: func(batch *document.Batch) (*document.Batch, error) {
		copies, err := all.In(ctx, batch.Position)
		if err != nil || len(copies) == 0 {
			return batch, err
		}
		return batch.DropAs(func(doc document.Doc) (document.Drop, bool) {
			for len(copies) > 0 && copies[0].Index < doc.IndexAsRead() {
				copies = copies[1:]
			}
			if len(copies) == 0 || copies[0].Index != doc.IndexAsRead() {
				return document.Drop{}, false
			}
			drop := doc.Dropped(o.Name(), o.Method)
			drop.Kept, drop.OtherLabels = copies[0].KeptID, copies[0].OtherLabels
			return drop, true
		}), nil
	}}, err
}
