package transforms

import (
	"context"
	"sync"

	"github.com/corpuspack/corpuspack/internal/assets"
	"github.com/corpuspack/corpuspack/tokenizer"
)

// Rules returns the rules that [Tokenize] will use in this job, with the lexicon at a path if that is not
// empty, and that lexicon's fingerprint. Each is read once, so a file that changes later has no effect.
func (j *Job) Rules(ctx context.Context, name, lexiconPath string) (rules *tokenizer.Rules, lexiconFingerprint string, err error) {
	j.rules.mu.Lock()
	defer j.rules.mu.Unlock()
	key := [2]string{name, lexiconPath}
	loaded, found := j.rules.loaded[key]
	if !found {
		if loaded.rules, loaded.lexiconFingerprint, err = assets.RulesWithLexicon(ctx, name, lexiconPath); err != nil {
			return nil, "", err
		}
		if j.rules.loaded == nil {
			j.rules.loaded = map[[2]string]loadedRules{}
		}
		j.rules.loaded[key] = loaded
	}
	return loaded.rules, loaded.lexiconFingerprint, nil
}

type rulesCache struct {
	mu     sync.Mutex
	loaded map[[2]string]loadedRules
}

// fingerprint returns "" for rules that have not been loaded.
func (c *rulesCache) fingerprint(name, lexiconPath string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if loaded, found := c.loaded[[2]string{name, lexiconPath}]; found {
		return loaded.rules.Fingerprint() + loaded.lexiconFingerprint
	}
	return ""
}

type loadedRules struct {
	rules              *tokenizer.Rules
	lexiconFingerprint string
}

// A tokenizerPool keeps warm caches between batches and bundles. A sync.Pool
// would drop them at a garbage collection.
type tokenizerPool struct {
	mu   sync.Mutex
	idle map[*tokenizer.Rules][]*tokenizer.Tokenizer
}

func (p *tokenizerPool) take(rules *tokenizer.Rules) *tokenizer.Tokenizer {
	p.mu.Lock()
	defer p.mu.Unlock()
	idle := p.idle[rules]
	if len(idle) == 0 {
		return tokenizer.New(rules)
	}
	p.idle[rules] = idle[:len(idle)-1]
	return idle[len(idle)-1]
}

func (p *tokenizerPool) give(rules *tokenizer.Rules, t *tokenizer.Tokenizer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.idle == nil {
		p.idle = map[*tokenizer.Rules][]*tokenizer.Tokenizer{}
	}
	p.idle[rules] = append(p.idle[rules], t)
}
