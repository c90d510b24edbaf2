package vocab

import (
	"fmt"
	"iter"
	"math"
	"unicode/utf8"
)

// DefaultLogProb is spaCy's log probability for a word that has none.
const DefaultLogProb = -20

// A Lexicon is words with their properties. Those that follow from a word's text are
// what spaCy computes, and are worked out when first asked for. So even reading changes a
// lexicon, and it serves one goroutine at a time.
type Lexicon struct {
	language *language
	strings  *StringStore
	words    []properties // by index in strings
	flags    []ownFlag
	derived  *StringStore // lower cases, norms and shapes
}

type properties struct {
	// A bit for each flag: whether its value is known, whether it was set, and the value.
	known, set, values uint64
	count, documents   int64
	logProb            float32
	// Indexes in derived, or 0 if not known.
	lower, shape, ownNorm uint32
}

// NewLexicon returns an empty lexicon. The language is any of spaCy's codes, such as "en" or "fr",
// or "xx" for no stop words or number words.
func NewLexicon(language string) (*Lexicon, error) {
	l, err := newLanguage(language)
	if err != nil {
		return nil, err
	}
	return &Lexicon{language: l, strings: NewStringStore(), words: make([]properties, 1), derived: NewStringStore()}, nil
}

// Language returns the code that the lexicon was made with.
func (l *Lexicon) Language() string { return l.language.code }

// Len returns the number of words.
func (l *Lexicon) Len() int { return len(l.words) - 1 }

// Add returns a word, which it copies into the lexicon if it is new.
func (l *Lexicon) Add(text string) (Word, error) {
	if text == "" || !utf8.ValidString(text) {
		return Word{}, fmt.Errorf("the word %.60q is empty or is not valid UTF-8; mend it or leave it out", text)
	}
	index := l.strings.Add(text)
	if int(index) == len(l.words) {
		l.words = append(l.words, properties{logProb: DefaultLogProb})
	}
	return Word{l, index}, nil
}

// Get returns a word by its text, if it is there.
func (l *Lexicon) Get(text string) (Word, bool) {
	index, _ := l.strings.Index(NewLexeme(text))
	return Word{l, index}, index != 0
}

// GetByID returns a word by its spaCy id, if it is there.
func (l *Lexicon) GetByID(id uint64) (Word, bool) {
	index, _ := l.strings.Find(id)
	return Word{l, index}, index != 0
}

// All yields the words in the order in which they were added.
func (l *Lexicon) All() iter.Seq[Word] {
	return func(yield func(Word) bool) {
		for index := 1; index < len(l.words); index++ {
			if !yield(Word{l, uint32(index)}) {
				return
			}
		}
	}
}

// Clear removes every word, and keeps the language and the flags. Earlier Words must not be used again.
func (l *Lexicon) Clear() {
	l.strings = NewStringStore()
	l.words = l.words[:1]
	l.derived = NewStringStore()
}

// A Word is an entry of a [Lexicon], which its methods read and change. The one that is
// returned for a word that is not found has no text, and keeps nothing that is set.
type Word struct {
	lexicon *Lexicon
	index   uint32
}

func (w Word) properties() *properties {
	if w.index == 0 { // a word that was not found keeps nothing
		return &properties{logProb: DefaultLogProb}
	}
	return &w.lexicon.words[w.index]
}

// Text returns the word itself.
func (w Word) Text() string { return w.lexicon.strings.lexemes.Text(w.index) }

// ID returns spaCy's id for the word.
func (w Word) ID() uint64 { return w.lexicon.strings.lexemes.ID(w.index) }

// Length returns the number of code points.
func (w Word) Length() int { return utf8.RuneCountInString(w.Text()) }

// Prefix returns the first code point.
func (w Word) Prefix() string {
	_, width := utf8.DecodeRuneInString(w.Text())
	return w.Text()[:width]
}

// Suffix returns the last three code points.
func (w Word) Suffix() string {
	text, start := w.Text(), len(w.Text())
	for range 3 {
		_, width := utf8.DecodeLastRuneInString(text[:start])
		start -= width
	}
	return text[start:]
}

func (w Word) derive(index *uint32, from func(string) string) string {
	if *index == 0 {
		*index = w.lexicon.derived.Add(from(w.Text()))
	}
	return w.lexicon.derived.lexemes.Text(*index)
}

// Lower returns the word in lower case, as [Lower] gives it.
func (w Word) Lower() string { return w.derive(&w.properties().lower, Lower) }

// Shape returns a form such as Xxxxx or dd.d.
func (w Word) Shape() string { return w.derive(&w.properties().shape, shape) }

// Norm returns the norm that was set, or else that of a blank spaCy language: the lower
// case, or one spelling for all quotes, dashes or currency signs. In Hindi and Nepali it is
// the stem, and in Haitian Creole the full form of a shortened word.
func (w Word) Norm() string {
	if w.HasOwnNorm() {
		return w.lexicon.derived.lexemes.Text(w.properties().ownNorm)
	}
	if norm := w.lexicon.language.specialNorm(w.Text()); norm != "" {
		return norm
	}
	return w.Lower()
}

// HasOwnNorm reports whether a norm was set.
func (w Word) HasOwnNorm() bool { return w.properties().ownNorm != 0 }

// SetNorm sets the norm, or with "" goes back to the usual one.
func (w Word) SetNorm(norm string) error {
	if !utf8.ValidString(norm) {
		return fmt.Errorf("the norm %.60q is not valid UTF-8; mend it", norm)
	}
	w.properties().ownNorm = w.lexicon.derived.Add(norm)
	return nil
}

// Is reports whether a flag is true of the word.
func (w Word) Is(flag Flag) bool {
	if w.properties().known&flag.bit() == 0 {
		w.store(flag, w.lexicon.test(flag, w.Text()))
	}
	return w.properties().values&flag.bit() != 0
}

func (w Word) store(flag Flag, value bool) {
	p := w.properties()
	p.known |= flag.bit()
	p.values &^= flag.bit()
	if value {
		p.values |= flag.bit()
	}
}

// SetFlag overrides a flag.
func (w Word) SetFlag(flag Flag, value bool) {
	w.store(flag, value)
	w.properties().set |= flag.bit()
}

// LogProb returns the natural logarithm of the word's probability, or [DefaultLogProb].
func (w Word) LogProb() float32 { return w.properties().logProb }

// SetLogProb sets what [Word.LogProb] returns.
func (w Word) SetLogProb(logProb float32) { w.properties().logProb = logProb }

// Counts returns how often the word was counted, and in how many documents.
func (w Word) Counts() (tokens, documents int64) {
	return w.properties().count, w.properties().documents
}

// SetCounts sets what [Word.Counts] returns, and the log probability that follows
// if the corpus has so many tokens in all.
func (w Word) SetCounts(tokens, documents, corpusTokens int64) {
	p := w.properties()
	p.count, p.documents = tokens, documents
	p.logProb = DefaultLogProb
	if tokens > 0 && corpusTokens > 0 {
		p.logProb = float32(math.Log(float64(tokens) / float64(corpusTokens)))
	}
}
