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

// Name is that of the step.
func (FilterOptions) Name() string { return "filter" }

// NeedsTokens is false.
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

// Identity has the names, those of their parameters that are not the defaults, and the tokenizer's rules.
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
		if len(labels.Entities)+len(labels.Stored.Entities)+len(labels.Stored.Groups) > 0 {
			return fmt.Errorf(message, batch.Doc(i).ID(), "the offsets of entities or spans")
		}
	}
	return nil
}

// enforce returns the documents that the filters keep, with their new texts, and enters the others in the account.
func (o FilterOptions) enforce(judgement clean.Judgement, batch *document.Batch) (*document.Batch, error) {
	places := placesAsRead(batch)
	account := batch.Account
	account.Skips, account.Drops = slices.Clip(account.Skips), slices.Clone(account.Drops)
	var chosen []int
	isRewritten := false
	for i := range batch.Len() {
		switch doc, verdict := batch.Doc(i), judgement.Verdict(i); {
		case verdict.Kept():
			chosen = append(chosen, i)
			isRewritten = isRewritten || verdict.Text != doc.Text()
		case verdict.Err == nil:
			account.Drops = append(account.Drops, document.Drop{ID: places[i].ID, Step: verdict.Filter, Reason: verdict.Reason, Index: places[i].Index})
		case o.SkipErrors:
			account.Skips = append(account.Skips, document.Skip{ID: places[i].ID, Cause: verdict.Err.Error()})
		default:
			return nil, fmt.Errorf("document %q: %w", doc.ID(), verdict.Err)
		}
	}
	slices.SortStableFunc(account.Drops, func(x, y document.Drop) int { return cmp.Compare(x.Index, y.Index) })

	var kept document.Batch
	if isRewritten {
		kept = *selectRewritten(batch, chosen, places, judgement)
	} else {
		kept = *batch.Select(chosen)
	}
	kept.Position, kept.Account = batch.Position, account
	if o.KeepTokens && kept.Tokens() == nil {
		if tokens := judgement.Tokens(); tokens != nil {
			return kept.WithTokens(tokens), nil
		}
	}
	return &kept, nil
}

// placesAsRead returns each document's id, and its place before any was left out of the batch.
func placesAsRead(batch *document.Batch) []document.Drop {
	bare := *batch
	bare.Account = document.Account{}
	return bare.Drop("", func(document.Doc) string { return "any" }).Account.Drops
}

// selectRewritten is [document.Batch.Select] with the new texts. Empty records stand in for the documents that are
// gone, so that the others keep their places, by which the drops of later steps are put in order.
func selectRewritten(batch *document.Batch, chosen []int, places []document.Drop, judgement clean.Judgement) *document.Batch {
	made := document.NewBatch()
	made.Grow(batch.TextBytes())
	var labels []document.Labels
	var kept []int
	for _, i := range chosen {
		for made.Len() < places[i].Index {
			made.Append(document.Record{})
		}
		if i < len(batch.Labels()) {
			labels = append(append(labels, make([]document.Labels, made.Len()-len(labels))...), batch.Labels()[i])
		}
		record := batch.Doc(i).Record()
		record.Text = judgement.Verdict(i).Text
		kept = append(kept, made.Len())
		made.Append(record)
	}
	return made.WithLabels(labels).Select(kept)
}
