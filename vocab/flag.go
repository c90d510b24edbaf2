package vocab

import (
	"fmt"
	"iter"
	"regexp"
)

// A Flag is something that is true or false of a word, numbered as in spaCy.
type Flag uint8

// The flags that every lexicon has.
const (
	IsAlpha Flag = 1 + iota
	IsASCII
	IsDigit
	IsLower
	IsPunct
	IsSpace
	IsTitle
	IsUpper
	LikeURL
	LikeNum
	LikeEmail
	IsStop
	_
	IsBracket
	IsQuote
	IsLeftPunct
	IsRightPunct
	IsCurrency

	firstOwnFlag
	maxOwnFlags = 64 - int(firstOwnFlag)
)

type ownFlag struct {
	name string
	test func(word string) bool // or nil
}

var flagName = regexp.MustCompile(`^\w{1,64}$`)

// AddFlag defines a flag, which is what test says of a word unless it has been set. A nil test says
// false. A saved lexicon keeps its words' values, and not the test: add the name again to restore
// that, for words that are added later.
func (l *Lexicon) AddFlag(name string, test func(word string) bool) (Flag, error) {
	flag, found := l.FlagNamed(name)
	switch {
	case !flagName.MatchString(name) || found && flag < firstOwnFlag:
		return 0, fmt.Errorf("the name %.80q is one of spaCy's flags, or is not up to 64 ASCII letters, digits and _; choose another", name)
	case !found && len(l.flags) == maxOwnFlags:
		return 0, fmt.Errorf("a lexicon has room for %d flags of its own, as in spaCy; use fewer", maxOwnFlags)
	case !found:
		flag = firstOwnFlag + Flag(len(l.flags))
		l.flags = append(l.flags, ownFlag{name: name})
	}
	l.flags[flag-firstOwnFlag].test = test
	if found {
		l.forgetAnswers(flag)
	}
	return flag, nil
}

// forgetAnswers drops what a flag's earlier test has said, and keeps what was set.
func (l *Lexicon) forgetAnswers(flag Flag) {
	for i := range l.words {
		if w := &l.words[i]; w.set&flag.bit() == 0 {
			w.known &^= flag.bit()
		}
	}
}

// FlagNamed returns a flag by its name, such as IS_STOP or one of the lexicon's own.
func (l *Lexicon) FlagNamed(name string) (Flag, bool) {
	for flag, other := range l.Flags() {
		if other == name {
			return flag, true
		}
	}
	return 0, false
}

// Flags yields all the flags with their names, in order.
func (l *Lexicon) Flags() iter.Seq2[Flag, string] {
	return func(yield func(Flag, string) bool) {
		for flag, test := range builtInFlags {
			if test != nil && !yield(Flag(flag), symbols[flag]) {
				return
			}
		}
		for i, own := range l.flags {
			if !yield(firstOwnFlag+Flag(i), own.name) {
				return
			}
		}
	}
}

func (f Flag) bit() uint64 { return 1 << f }

func (l *Lexicon) test(flag Flag, text string) bool {
	if flag < firstOwnFlag {
		return builtInFlags[flag] != nil && builtInFlags[flag](l.language, text)
	}
	own := int(flag - firstOwnFlag)
	return own < len(l.flags) && l.flags[own].test != nil && l.flags[own].test(text)
}
