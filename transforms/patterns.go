package transforms

import (
	"context"
	"fmt"
	"strings"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/assets"
	"github.com/corpuspack/corpuspack/internal/match"
	"github.com/corpuspack/corpuspack/matcher"
)

func init() { RegisterStep(PatternOptions{}) }

// PatternOptions are a [Step] that sets entities as spaCy's EntityRuler does: see [matcher.Matcher.SetEntities].
// Each process loads the patterns once.
type PatternOptions struct {
	// Path is that of the EntityRuler's JSON Lines, which may be in an object store.
	Path string
	// Rules and Lexicon are those of [TokenizeOptions]. They tokenize the phrases, and give the language.
	Rules, Lexicon string
}

// Name returns "patterns".
func (PatternOptions) Name() string { return "patterns" }

// NeedsTokens returns true.
func (PatternOptions) NeedsTokens() bool { return true }

// Identity records the name and the fingerprint of the file. The step that tokenizes records the rules.
func (o PatternOptions) Identity(ctx context.Context) (dataset.Settings, error) {
	loaded, err := o.load(ctx)
	if err != nil {
		return dataset.Settings{}, err
	}
	return dataset.Settings{Options: map[string]any{"patterns": fileName(o.Path)}, Fingerprints: map[string]string{"patterns": loaded.fingerprint}}, nil
}

// Prepare loads the patterns.
func (o PatternOptions) Prepare(ctx context.Context) (Prepared, error) {
	loaded, err := o.load(ctx)
	return Prepared{Apply: func(batch *document.Batch) (*document.Batch, error) {
		labelled, err := loaded.matcher.SetEntities(batch)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", o.Path, err)
		}
		countEntities(labelled, batch.Tokens().Column(document.EntType))
		return labelled, nil
	}}, err
}

// Patterns returns the patterns that the step will use in this job. The file is read once, so a later change has no
// effect.
func (j *Job) Patterns(ctx context.Context, o PatternOptions) (*matcher.Patterns, error) {
	loaded, err := o.load(j.loading(ctx))
	if err != nil {
		return nil, err
	}
	return loaded.patterns, nil
}

type loadedPatterns struct {
	patterns    *matcher.Patterns
	matcher     *matcher.Matcher
	fingerprint string
}

func (p *loadedPatterns) Fingerprint() string { return p.fingerprint }

func (o PatternOptions) load(ctx context.Context) (*loadedPatterns, error) {
	t, err := loadRuleTokenizer(ctx, o.Rules, o.Lexicon)
	if err != nil {
		return nil, err
	}
	return load(ctx, []string{o.Path}, t.rules.Fingerprint()+t.rules.Language(), func() (_ *loadedPatterns, err error) {
		p := &loadedPatterns{}
		if p.patterns, p.fingerprint, err = assets.Patterns(ctx, o.Path); err != nil {
			return nil, err
		}
		if p.matcher, err = p.patterns.Compile(matcher.Options{Rules: t.rules}); err != nil {
			return nil, fmt.Errorf("%s: %w", o.Path, err)
		}
		return p, nil
	})
}

// countEntities counts all of a new batch's entities in its account, in place of any earlier step's counts. It also
// counts those that start or end with white space, but only the new ones: those whose first token has no type in
// formerTypes.
func countEntities(batch *document.Batch, formerTypes []uint32) {
	t, tally := batch.Tokens(), &batch.Account.Labels
	marks, types := t.Column(document.EntIOB), t.Column(document.EntType)
	isSpace := func(i int) bool { return strings.TrimLeftFunc(t.Lexemes.Text(t.Words[i]), match.IsSpace) == "" }
	counts := map[string]int64{}
	for doc := range batch.Len() {
		first, end := t.Bounds(doc)
		for start := first; start < end; start++ {
			if marks[start] != document.IOBBegin {
				continue
			}
			label, last := t.Lexemes.Text(types[start]), start
			for last+1 < end && marks[last+1] == document.IOBInside {
				last++
			}
			counts[label]++
			isNew := formerTypes == nil || formerTypes[start] == 0
			if !isNew || !isSpace(start) && !isSpace(last) {
				continue
			}
			if tally.Whitespace++; tally.FirstWhitespace == nil {
				cause := fmt.Sprintf("a pattern for %.60q takes the tokens [%d:%d]", label, start-first, last+1-first)
				tally.FirstWhitespace = &document.Skip{ID: strings.Clone(batch.Doc(doc).ID()), Cause: cause}
			}
		}
	}
	tally.Entities = make(map[string]int64, len(counts))
	for label, count := range counts {
		tally.Entities[strings.Clone(label)] = count // so that it does not keep the batch alive
	}
}
