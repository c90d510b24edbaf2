package matcher

import (
	"iter"
	"slices"
	"sync"

	"github.com/corpuspack/corpuspack/document"
)

// maxCacheBytes bounds the classes that one goroutine keeps between batches, and likewise its states.
const maxCacheBytes = 48 << 20

// A Matcher runs compiled patterns on tokenized batches. It may be used on several goroutines at once, and keeps caches for
// each. No result depends on them. An attribute that a batch has no column for counts as not set: see [Patterns.Check].
type Matcher struct {
	patterns      *Patterns
	names         []uint32 // by pattern: the number of its name
	distinctNames []name
	words         []string // if the patterns are one phrase
	hasIDs        bool
	language      string
	tree          *tree
	conditions    []condition // the patterns' own, and then those of the phrases' words
	fields        []*fieldConditions
	maxBytes      int

	mu   sync.Mutex
	idle []*scanner // a sync.Pool would drop them, with their caches, at a garbage collection
}

// A Match is some tokens of a document that a pattern takes.
type Match struct {
	// Doc is the document's index in its batch. Start and End count its tokens, and End is exclusive.
	Doc, Start, End int
	// Label and ID are the pattern's.
	Label, ID string
}

// Words returns the tokens of the phrase, as they are compared, if the patterns are one phrase and every match has those tokens.
// Otherwise it returns nil.
func (m *Matcher) Words() []string { return slices.Clone(m.words) }

// A scanner is the caches and the scratch of one goroutine.
type scanner struct {
	classifier *classifier
	*walker
}

// scan calls use with a walker and each document's index in turn, until that returns false.
func (m *Matcher) scan(batch *document.Batch, use func(w *walker, doc int) bool) error {
	t := batch.Tokens()
	if t == nil {
		return batch.CheckTokens()
	}
	s, err := m.take(t)
	if err != nil {
		return err
	}
	classes, err := s.classifier.classify(t)
	if err != nil {
		return err
	}
	defer m.release(s)
	s.admitClasses()
	for doc := range batch.Len() {
		start, end := t.Bounds(doc)
		s.open(classes[start:end])
		if !use(s.walker, doc) {
			break
		}
	}
	return nil
}

// take returns an idle scanner or a new one. It prefers one that knows the batch's table of strings.
func (m *Matcher) take(t *document.Tokens) (*scanner, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.idle) > 0 {
		i := max(0, slices.IndexFunc(m.idle, func(s *scanner) bool { return s.classifier.table == t.Lexemes }))
		s := m.idle[i]
		m.idle = slices.Delete(m.idle, i, i+1)
		return s, nil
	}
	lexicon, err := m.newLexicon()
	c := newClassifier(m.conditions, m.fields, lexicon)
	return &scanner{c, newWalker(newAutomaton(m.tree, m.names, c.classes), m.maxBytes)}, err
}

// release keeps a scanner for later batches, unless its classes take too much memory.
func (m *Matcher) release(s *scanner) {
	if s.classBytes() <= m.maxBytes {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.idle = append(m.idle, s)
	}
}

// Matches yields every match, as spaCy's Matcher and PhraseMatcher find them: overlapping ones too, and one for each label and id
// that a span has. They come by document, start and end, and then in the order of their patterns. An error ends the sequence.
func (m *Matcher) Matches(batch *document.Batch) iter.Seq2[Match, error] {
	return func(yield func(Match, error) bool) {
		err := m.scan(batch, func(w *walker, doc int) bool {
			for start := 0; w.begin(&start, len(w.tokens)); start++ {
				for w.nextEnd() {
					for _, pattern := range w.finished() {
						name := m.distinctNames[m.names[pattern]]
						if !yield(Match{doc, start, w.at, name.label, name.id}, nil) {
							return false
						}
					}
				}
			}
			return true
		})
		if err != nil {
			yield(Match{}, err)
		}
	}
}

// Count returns how many matches [Matcher.Matches] would yield, in a time that does not depend on their number.
func (m *Matcher) Count(batch *document.Batch) (count int64, err error) {
	err = m.scan(batch, func(w *walker, _ int) bool {
		for start := 0; w.begin(&start, len(w.tokens)); start++ {
			count += w.rest().matches
		}
		return true
	})
	return count, err
}
