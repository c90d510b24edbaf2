package transforms

import (
	"context"
	"sync"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/assets"
	"github.com/corpuspack/corpuspack/tokenizer"
)

// Rules returns the rules that [Tokenize] will use in this job, with the lexicon at a path if that is not
// empty, and that lexicon's fingerprint. Each is read once, so a file that changes later has no effect.
func (j *Job) Rules(ctx context.Context, name, lexiconPath string) (rules *tokenizer.Rules, lexiconFingerprint string, err error) {
	t, err := loadRuleTokenizer(j.loading(ctx), name, lexiconPath)
	if err != nil {
		return nil, "", err
	}
	return t.rules, t.lexiconFingerprint, nil
}

// A ruleTokenizer is the [batchTokenizer] for spaCy's rules. It keeps its idle tokenizers, so that their
// caches stay warm between batches and bundles. A sync.Pool would drop them at a garbage collection.
type ruleTokenizer struct {
	rules              *tokenizer.Rules
	lexiconFingerprint string

	mu   sync.Mutex
	idle []*tokenizer.Tokenizer
}

func loadRuleTokenizer(ctx context.Context, name, lexiconPath string) (*ruleTokenizer, error) {
	return load(ctx, []string{name, lexiconPath}, nil, func() (*ruleTokenizer, error) {
		rules, lexiconFingerprint, err := assets.RulesWithLexicon(ctx, name, lexiconPath)
		return &ruleTokenizer{rules: rules, lexiconFingerprint: lexiconFingerprint}, err
	})
}

func (r *ruleTokenizer) Fingerprint() string { return r.rules.Fingerprint() + r.lexiconFingerprint }

func (r *ruleTokenizer) MaxTokenSpan() int { return r.rules.MaxTokenSpan() }

func (r *ruleTokenizer) TokenizeBatch(batch *document.Batch) (*document.Batch, error) {
	t := r.take()
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.idle = append(r.idle, t)
	}()
	return t.TokenizeBatch(batch)
}

func (r *ruleTokenizer) take() *tokenizer.Tokenizer {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.idle) == 0 {
		return tokenizer.New(r.rules)
	}
	last := r.idle[len(r.idle)-1]
	r.idle = r.idle[:len(r.idle)-1]
	return last
}
