package matcher

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/tokenizer"
	"github.com/corpuspack/corpuspack/vocab"
)

// addPhrases adds each phrase as a token pattern that has a step for each of its words.
func (m *Matcher) addPhrases(b *treeBuilder, o Options) error {
	p := m.patterns
	if !p.HasPhrases() {
		return nil
	} else if o.Rules == nil {
		return errors.New("the phrases have no rules to be tokenized by; set Options.Rules")
	}
	t := tokenizer.New(o.Rules)
	phrases, err := p.tokenizePhrases(t)
	if err != nil {
		return err
	}
	adder := phraseAdder{b, orthField, map[string]uint32{}}
	if o.Lower {
		adder.field = lowerField
	}
	var words []string
	for i, one := range p.list {
		if one.phrase != "" {
			words = appendWords(words[:0], phrases.Doc(i), o.Lower)
			adder.add(words, i, one.line)
		}
	}
	if len(p.list) > 1 {
		return nil
	}
	m.words = words
	if !o.Lower || !p.isBarePhrase {
		return nil
	}
	others, err := otherTokenizations(t, p.list[0].phrase, words)
	for _, other := range others {
		adder.add(other, 0, 0)
		m.words = nil // the matches no longer all have the same tokens
	}
	return err
}

// appendWords appends a phrase's tokens, as they are compared.
func appendWords(dst []string, phrase document.Doc, lower bool) []string {
	for _, token := range phrase.Tokens() {
		if lower {
			token.Text = vocab.Lower(token.Text)
		}
		dst = append(dst, token.Text)
	}
	return dst
}

// A phraseAdder makes one test for each distinct word of the phrases.
type phraseAdder struct {
	tree  *treeBuilder
	field *field
	tests map[string]uint32 // by word
}

// add adds the words as a path of the tree, at whose end the pattern with this number matches.
func (a phraseAdder) add(words []string, pattern, line int) {
	b, node := a.tree, uint32(0)
	for _, word := range words {
		number, found := a.tests[word]
		if !found {
			b.conditions = append(b.conditions, condition{field: a.field, line: line, values: []string{word}})
			number = b.addTest(test{terms: []term{term(len(b.conditions))}})
			a.tests[word] = number
		}
		if node == 0 {
			b.starts.addFirstTest(number)
		}
		node = b.extend(branch{node, number, once})
	}
	b.finish(node, pattern)
}

// otherTokenizations returns a phrase's words in lower case, for each use of capitals that
// gives other words than the given ones. In English, "U.S." is one token, and "u.s." is two.
func otherTokenizations(t *tokenizer.Tokenizer, phrase string, given []string) (others [][]string, _ error) {
	lower, texts := vocab.Lower(phrase), document.NewBatch()
	isNoLetter := func(r rune) bool { return !unicode.IsLetter(r) }
	for _, text := range []string{lower, strings.ToUpper(phrase), capitalized(lower, unicode.IsSpace), capitalized(lower, isNoLetter)} {
		if vocab.Lower(text) == lower {
			texts.Append(document.Record{Text: text})
		}
	}
	batch, err := t.TokenizeBatch(texts)
	if err != nil {
		return nil, err
	}
	for i := range batch.Len() {
		if words := appendWords(nil, batch.Doc(i), true); !slices.Equal(words, given) {
			others = append(others, words)
		}
	}
	return others, nil
}

// capitalized puts a capital at the start of a text, and after each separator.
func capitalized(text string, isSeparator func(rune) bool) string {
	previous := ' '
	return strings.Map(func(r rune) rune {
		isFirst := isSeparator(previous)
		if previous = r; isFirst {
			return unicode.ToTitle(r)
		}
		return r
	}, text)
}

// tokenizePhrases returns a document for each pattern, which is empty unless that is a phrase.
func (p *Patterns) tokenizePhrases(t *tokenizer.Tokenizer) (*document.Batch, error) {
	texts := document.NewBatch()
	for _, one := range p.list {
		texts.Append(document.Record{Text: one.phrase})
	}
	phrases, err := t.TokenizeBatch(texts)
	if err == nil {
		return phrases, nil
	}
	err = cmp.Or(errors.Unwrap(err), err) // without the id, which is empty
	i := slices.IndexFunc(p.list, func(one pattern) bool {
		_, err := t.Tokenize(one.phrase)
		return err != nil
	})
	if i >= 0 && !p.isBarePhrase {
		err = fmt.Errorf("line %d: %w", p.list[i].line, err)
	}
	return nil, err
}
