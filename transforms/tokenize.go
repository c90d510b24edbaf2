package transforms

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/tokenizer"
	"github.com/corpuspack/corpuspack/transforms/internal/tokencache"
)

func init() { RegisterStep(TokenizeOptions{}) }

// Tokenize turns PCollection<*document.Batch> into the same batches with tokens. Batches that
// have tokens already keep them. The rules are a language or a path, as for [tokenizer.Load],
// which each process loads once. It takes the options [WithLexicon], [WithSentences] and [SkippingFailures].
func Tokenize(s beam.Scope, rules string, batches beam.PCollection, options ...Option) beam.PCollection {
	chosen := settingsOf(options)
	step := TokenizeOptions{Rules: rules, Lexicon: chosen.lexicon, Sentences: chosen.sentences, SkipErrors: chosen.skipFailures}
	return applyStep(s, step, batches, append(slices.Clip(options), failingAtOnce))
}

// TokenizeOptions are [Tokenize] and its options as a [Step].
type TokenizeOptions struct {
	Rules, Lexicon        string
	Sentences, SkipErrors bool
}

// Name returns "tokenize".
func (TokenizeOptions) Name() string { return "tokenize" }

// NeedsTokens returns false.
func (TokenizeOptions) NeedsTokens() bool { return false }

// Identity records the fingerprints of the rules and the lexicon.
func (o TokenizeOptions) Identity(ctx context.Context) (s dataset.Settings, _ error) {
	t, err := loadRuleTokenizer(ctx, o.Rules, o.Lexicon)
	if err != nil {
		return s, err
	}
	s.Options, s.Fingerprints = map[string]any{"tokenizer": o.Rules}, map[string]string{"rules": t.rules.Fingerprint()}
	if !tokenizer.IsLanguage(o.Rules) {
		s.Options["tokenizer"], s.Options["language"] = "./"+fileName(o.Rules), t.rules.Language()
	}
	if o.Lexicon != "" {
		s.Options["lexicon"], s.Fingerprints["lexicon"] = fileName(o.Lexicon), t.lexiconFingerprint
	}
	if o.Sentences {
		s.Options["sentences"] = true
	}
	return s, nil
}

// Prepare loads the rules.
func (o TokenizeOptions) Prepare(ctx context.Context) (Prepared, error) {
	t, err := loadRuleTokenizer(ctx, o.Rules, o.Lexicon)
	loader, _ := ctx.Value(loaderKey{}).(fileLoader)
	cached := cachingTokenizer{t, &findJob(loader.JobID).tokens}
	return Prepared{
		Apply: func(batch *document.Batch) (*document.Batch, error) {
			tokenized, err := tokenize(cached, batch, o.SkipErrors)
			if err == nil {
				tokenized, err = labels.Restore(labels.SplitTokens(tokenized))
			}
			if err == nil && o.Sentences {
				return tokenizer.MarkSentences(tokenized)
			}
			return tokenized, err
		},
		count: func(ctx context.Context, batch *document.Batch) {
			tokensMade.Inc(ctx, int64(len(batch.Tokens().Words)))
		},
	}, err
}

// A batchTokenizer divides texts into tokens: by rules, or in any other way. It may be used on several goroutines at once.
type batchTokenizer interface {
	fingerprinted
	// TokenizeBatch returns the same documents with tokens. An error wraps its cause, and names the document.
	TokenizeBatch(*document.Batch) (*document.Batch, error)
}

// A cachingTokenizer keeps and finds tokens as [Job.KeepTokens] has asked.
type cachingTokenizer struct {
	batchTokenizer
	cache *tokencache.Cache
}

func (t cachingTokenizer) TokenizeBatch(batch *document.Batch) (*document.Batch, error) {
	return t.cache.Tokenize(t.Fingerprint(), batch, t.batchTokenizer.TokenizeBatch)
}

// tokenize gives a batch tokens, unless it has them. With skip, a document that cannot be tokenized is entered in the
// account instead of failing the batch.
func tokenize(t batchTokenizer, batch *document.Batch, skip bool) (*document.Batch, error) {
	if batch.Tokens() != nil {
		return batch, nil
	}
	tokenized, err := t.TokenizeBatch(batch)
	if err == nil || !skip {
		return tokenized, err
	}
	skips := slices.Clip(batch.Account.Skips)
	kept := *batch.Filter(func(doc document.Doc) bool {
		_, err := t.TokenizeBatch(document.NewBatch(doc.Record()))
		if err != nil {
			skips = append(skips, document.Skip{ID: strings.Clone(doc.ID()), Cause: cmp.Or(errors.Unwrap(err), err).Error()})
		}
		return err == nil
	})
	kept.Account.Skips = skips
	return t.TokenizeBatch(&kept)
}
