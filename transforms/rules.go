package transforms

import (
	"context"
	"strings"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/internal/assets"
	"github.com/corpuspack/corpuspack/tokenizer"
)

// Rules returns the rules that [Tokenize] will use in this job, with the lexicon at a path if that is not
// empty, and that lexicon's fingerprint. Each is read once, so a file that changes later has no effect.
func (j *Job) Rules(ctx context.Context, name, lexiconPath string) (rules *tokenizer.Rules, lexiconFingerprint string, err error) {
	loaded, err := j.loadRules(ctx, j.id, rulesKey{name, lexiconPath})
	if err != nil {
		return nil, "", err
	}
	return loaded.rules, loaded.lexiconFingerprint, nil
}

type rulesKey struct{ name, lexiconPath string }

func (j *Job) loadRules(ctx context.Context, user string, key rulesKey) (*loadedRules, error) {
	return j.rules.get(key, j.versionOf(ctx, user, key.name, key.lexiconPath), func() (*loadedRules, error) {
		rules, lexiconFingerprint, err := assets.RulesWithLexicon(ctx, key.name, key.lexiconPath)
		return &loadedRules{rules: rules, lexiconFingerprint: lexiconFingerprint}, err
	})
}

// A rulesChoice is what a DoFn carries in order to load rules. The paths are bytes, since a string would have to be UTF-8.
type rulesChoice struct {
	Name, Lexicon []byte
	User          string
	Fingerprint   string // if the process that built the graph has loaded them
}

func (j *Job) chooseRules(s beam.Scope, name, lexiconPath string) rulesChoice {
	choice := rulesChoice{Name: []byte(name), Lexicon: []byte(lexiconPath), User: j.fileUser(s)}
	if loaded, found := j.rules.settled(rulesKey{name, lexiconPath}); found {
		choice.Fingerprint = loaded.fingerprint()
	}
	return choice
}

func (c rulesChoice) load(ctx context.Context, job *Job) (*loadedRules, error) {
	key := rulesKey{string(c.Name), string(c.Lexicon)}
	loaded, err := job.loadRules(ctx, c.User, key)
	if err != nil {
		return nil, err
	}
	return loaded, checkSameFile(strings.TrimSuffix(key.name+" or "+key.lexiconPath, " or "), c.Fingerprint, loaded.fingerprint())
}

// loadedRules are rules with their idle tokenizers, whose caches stay warm between batches
// and bundles. A sync.Pool would drop them at a garbage collection.
type loadedRules struct {
	rules              *tokenizer.Rules
	lexiconFingerprint string

	mu   sync.Mutex
	idle []*tokenizer.Tokenizer
}

func (l *loadedRules) fingerprint() string { return l.rules.Fingerprint() + l.lexiconFingerprint }

func (l *loadedRules) take() *tokenizer.Tokenizer {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.idle) == 0 {
		return tokenizer.New(l.rules)
	}
	last := l.idle[len(l.idle)-1]
	l.idle = l.idle[:len(l.idle)-1]
	return last
}

func (l *loadedRules) give(t *tokenizer.Tokenizer) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.idle = append(l.idle, t)
}
