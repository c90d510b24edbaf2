package transforms

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/clean"
	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
)

func init() { RegisterStep(FilterOptions{}) }

// FilterOptions are a chain of the filters of package [clean], as a [Step]. A document that one of them
// drops is entered under that filter's name, with datatrove's reason.
//
// The step tokenizes for itself, and only the texts that need it, so it goes before [Tokenize].
type FilterOptions struct {
	// Names are those of the filters, in the order in which they apply.
	Names []string
	// Config is nil for datatrove's defaults.
	Config *clean.Config
	// Rules and Lexicon are the tokenizer's, as in [TokenizeOptions].
	Rules, Lexicon string
	// SkipErrors means that a document that cannot be tokenized is skipped, and does not fail the pipeline.
	SkipErrors bool
	// KeepTokens hands on the tokens of a batch, if the filters have made them all, so that [Tokenize] need not make them again.
	// Set it only if that comes later, with the same rules and lexicon.
	KeepTokens bool
}

// Name returns "filter".
func (FilterOptions) Name() string { return "filter" }

// NeedsTokens returns false.
func (FilterOptions) NeedsTokens() bool { return false }

// Check returns an error if a filter is unknown, is named twice, or has a setting that it cannot use.
func (o FilterOptions) Check() error {
	_, err := o.chain()
	return err
}

// Rewrites reports whether the step may change texts. It then fails on documents that have tokens or offsets already.
func (o FilterOptions) Rewrites() bool {
	chain, err := o.chain()
	return err == nil && chain.Rewrites()
}

func (o FilterOptions) chain() (*clean.Chain, error) {
	return clean.NewChain(o.Names, *cmp.Or(o.Config, new(clean.DefaultConfig())))
}

// Identity records the names, those of their parameters that are not the defaults, and the tokenizer's rules.
func (o FilterOptions) Identity(ctx context.Context) (dataset.Settings, error) {
	chain, err := o.chain()
	if err != nil {
		return dataset.Settings{}, err
	}
	s, err := TokenizeOptions{Rules: o.Rules, Lexicon: o.Lexicon}.Identity(ctx)
	if err != nil {
		return s, err
	}
	s.Options["filter"] = strings.Join(o.Names, ",")
	if settings := chain.Settings(); settings != "" {
		s.Options["filter-config"] = settings
	}
	return s, nil
}

// Prepare loads the rules.
func (o FilterOptions) Prepare(ctx context.Context) (Prepared, error) {
	chain, err := o.chain()
	if err != nil {
		return Prepared{}, err
	}
	t, err := loadRuleTokenizer(ctx, o.Rules, o.Lexicon)
	return Prepared{Apply: func(batch *document.Batch) (*document.Batch, error) {
		if chain.Rewrites() {
			if err := checkRewritable(batch); err != nil {
				return nil, err
			}
		}
		return o.enforce(chain.Judge(t, batch), batch)
	}}, err
}

// checkRewritable refuses documents that have anything that points into their texts.
func checkRewritable(batch *document.Batch) error {
	const message = "document %q has %s, which would not fit the text that the filter c4 rewrites; leave c4 out, or give it only the texts"
	if batch.Len() > 0 && batch.Tokens() != nil {
		return fmt.Errorf(message, batch.Doc(0).ID(), "tokens")
	}
	for i, labels := range batch.Labels() {
		if len(labels.Entities)+len(labels.Spans)+len(labels.Stored.Entities)+len(labels.Stored.Groups) > 0 {
			return fmt.Errorf(message, batch.Doc(i).ID(), "the offsets of entities or spans")
		}
	}
	return nil
}

// enforce returns the documents that the filters keep, with their new texts, and enters the others in the account.
func (o FilterOptions) enforce(judgement clean.Judgement, batch *document.Batch) (*document.Batch, error) {
	skips := slices.Clip(batch.Account.Skips)
	var judged []int
	for i := range batch.Len() {
		switch id, err := batch.Doc(i).ID(), judgement.Verdict(i).Err; {
		case err == nil:
			judged = append(judged, i)
		case o.SkipErrors:
			skips = append(skips, document.Skip{ID: strings.Clone(id), Cause: err.Error()})
		default:
			return nil, fmt.Errorf("document %q: %w", id, err)
		}
	}

	var texts []string // of the documents that are kept
	isRewritten := false
	kept := *batch.Select(judged).DropAs(func(doc document.Doc) (document.Drop, bool) {
		_, i := doc.Batch()
		verdict := judgement.Verdict(judged[i])
		if !verdict.Kept() {
			return doc.Dropped(verdict.Filter, verdict.Reason), true
		}
		texts, isRewritten = append(texts, verdict.Text), isRewritten || verdict.Text != doc.Text()
		return document.Drop{}, false
	})
	if isRewritten {
		kept = *kept.WithTexts(func(doc document.Doc) string {
			_, i := doc.Batch()
			return texts[i]
		})
	}
	kept.Account.Skips = skips
	if o.KeepTokens && kept.Tokens() == nil {
		if tokens := judgement.Tokens(); tokens != nil {
			return kept.WithTokens(tokens), nil
		}
	}
	return &kept, nil
}
