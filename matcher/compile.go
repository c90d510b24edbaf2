package matcher

import (
	"cmp"
	"fmt"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/tokenizer"
	"github.com/corpuspack/corpuspack/vocab"
)

// Options say how patterns are to be understood.
type Options struct {
	// Rules tokenize the phrases, and should be those that made the documents' tokens. Token patterns need none.
	Rules *tokenizer.Rules
	// Language is the code for lexical attributes such as IS_STOP. The default is that of the rules.
	Language string
	// Lower compares phrases by LOWER, and not by ORTH. It does not change token patterns.
	Lower bool
}

// Compile makes a matcher that runs all the patterns together.
func (p *Patterns) Compile(o Options) (*Matcher, error) {
	m := &Matcher{patterns: p, maxBytes: maxCacheBytes}
	if err := m.chooseLanguage(o); err != nil {
		return nil, err
	}
	b := newTreeBuilder(p)
	if err := m.addPhrases(b, o); err != nil {
		return nil, err
	}
	numbers := map[name]uint32{}
	for i, one := range p.list {
		if _, found := numbers[one.name]; !found {
			numbers[one.name], m.distinctNames = uint32(len(numbers)), append(m.distinctNames, one.name)
		}
		m.names = append(m.names, numbers[one.name])
		m.hasIDs = m.hasIDs || one.id != ""
		if one.phrase == "" {
			b.addPattern(one.steps, i)
		}
	}
	m.tree, m.conditions, m.fields = b.tree(), b.conditions, arrange(b.conditions)
	return m, nil
}

// chooseLanguage sets the language of the matcher's lexicons. It leaves that empty if no pattern needs a lexicon.
func (m *Matcher) chooseLanguage(o Options) error {
	if o.Language == "" && o.Rules != nil {
		o.Language = o.Rules.Language()
	}
	for _, c := range m.patterns.conditions {
		if o.Language == "" && c.field.needsWordLists() {
			return fmt.Errorf("line %d: %s depends on the language, which is not known; give --tokenizer a language's code, or rules that name theirs", c.line, c.field.name)
		}
		if c.field.ofWord != nil || c.field.column == document.Norm {
			m.language = cmp.Or(o.Language, "xx")
		}
	}
	_, err := m.newLexicon()
	if err != nil && !m.patterns.NeedsLanguage() {
		m.language, err = "xx", nil // rules may be for a language that is not built in
	}
	return err
}

func (m *Matcher) newLexicon() (*vocab.Lexicon, error) {
	if m.language == "" {
		return nil, nil
	}
	return vocab.NewLexicon(m.language)
}
