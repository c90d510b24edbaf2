package rulefile

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/internal/match"
)

type definitionKind int

const (
	classKind   definitionKind = iota // items are pieces of a character class
	wordsKind                         // items are literal texts
	patternKind                       // items are consecutive pieces of one pattern
)

var definitionKinds = map[string]definitionKind{"class": classKind, "words": wordsKind, "pattern": patternKind}

// A definition is something with a name, which later lines use as {name}.
type definition struct {
	kind  definitionKind
	items []string
	owner *reader
}

var (
	reference = regexp.MustCompile(`\{[a-z][a-z_]*\}`)
	// misspelled finds what Python would take for literal braces.
	misspelled = regexp.MustCompile(`(?:^|[^\\])(\{[A-Za-z]\w*\})`)
	classItem  = regexp.MustCompile(`^(U\+[0-9A-F]{4,6}|.)(?:-(U\+[0-9A-F]{4,6}|.))?$`)
)

func isReference(field string) bool {
	return strings.HasPrefix(field, "{") && reference.FindString(field) == field
}

// define starts a definition. It may take a name from the rules that these extend, so that
// a name that is added to a built-in language cannot break anyone's files.
func (r *reader) define(name string, kind definitionKind) (section, error) {
	key := "{" + name + "}"
	inherited := r.definitions[key]
	if !isReference(key) || inherited != nil && inherited.owner == r {
		return nil, fmt.Errorf("the name %q is taken or malformed; choose a new one, of a-z and _", name)
	}
	d := &definition{kind: kind, owner: r}
	r.definitions[key] = d
	return func(line string) error {
		r.definitions[key] = cmp.Or(inherited, d) // in its own lines, the name still means what it did
		items, err := r.items(kind, line)
		r.definitions[key] = d
		d.items = append(d.items, items...)
		return err
	}, nil
}

func (r *reader) lookUp(key string, kind definitionKind) ([]string, error) {
	d := r.definitions[key]
	if d == nil || d.kind != kind {
		return nil, fmt.Errorf("%s is not defined, or is of another kind; define it above this line", key)
	}
	return d.items, nil
}

// items reads one line of a definition.
func (r *reader) items(kind definitionKind, line string) ([]string, error) {
	if kind == patternKind {
		pattern, err := r.expandPattern(line)
		return []string{pattern}, err
	}
	split := strings.Fields
	if kind == wordsKind {
		split = splitWords
	}
	var items []string
	for _, field := range split(line) {
		more := []string{field}
		var err error
		if isReference(field) {
			if more, err = r.lookUp(field, kind); err == nil {
				err = r.spend(len(more) * caseOverhead)
			}
		} else if kind == classKind {
			more[0], err = classRange(field)
		}
		if err != nil {
			return nil, err
		}
		items = append(items, more...)
	}
	return items, nil
}

func hasSpace(text string) bool { return strings.ContainsFunc(text, unicode.IsSpace) }

// splitWords cuts a line at its spaces, except in a word such as "New York", which is a Go string with a letter and a space.
// Any other quote is an ordinary character.
func splitWords(line string) (words []string) {
	for line = strings.TrimSpace(line); line != ""; line = strings.TrimSpace(line) {
		end := strings.IndexFunc(line, unicode.IsSpace)
		if end < 0 {
			end = len(line)
		}
		word := line[:end]
		if line[0] == '"' {
			quoted, _ := strconv.QuotedPrefix(line)
			after := line[len(quoted):]
			standsAlone := after == "" || strings.IndexFunc(after, unicode.IsSpace) == 0
			text, _ := strconv.Unquote(quoted)
			isPhrase := hasSpace(text) && strings.ContainsFunc(text, unicode.IsLetter) && utf8.ValidString(text)
			if standsAlone && isPhrase {
				word, end = text, len(quoted)
			}
		}
		words = append(words, word)
		line = line[end:]
	}
	return words
}

// classRange turns a, a-z or U+0061-U+007A into part of a Python character class.
func classRange(field string) (string, error) {
	if only, width := utf8.DecodeRuneInString(field); width == len(field) { // as most are
		return fmt.Sprintf(`\U%08X-\U%08X`, only, only), nil
	}
	if ends := classItem.FindStringSubmatch(field); ends != nil {
		lo, hi := codePoint(ends[1]), codePoint(ends[1])
		if ends[2] != "" {
			hi = codePoint(ends[2])
		}
		if lo <= hi && hi <= unicode.MaxRune {
			return fmt.Sprintf(`\U%08X-\U%08X`, lo, hi), nil
		}
	}
	return "", fmt.Errorf("%q is not a character or a range; write them as a, a-z or U+0061, with spaces between", field)
}

func codePoint(spelling string) rune {
	if hex, found := strings.CutPrefix(spelling, "U+"); found {
		value, _ := strconv.ParseInt(hex, 16, 32) // classItem has checked it
		return rune(value)
	}
	return []rune(spelling)[0]
}

// inBrackets finds the parts of a pattern in which a {name} is not a group.
var inBrackets = regexp.MustCompile(`\\.|\[\^?\]?(?:\\.|[^\]\\])*\]`)

// expandPattern checks a line of a pattern, and puts a group in the place of each {name}.
func (r *reader) expandPattern(line string) (string, error) {
	// With a stand-in of the same length for each name, an error's offset is true of the line.
	standIns := reference.ReplaceAllStringFunc(line, func(key string) string { return strings.Repeat("x", len(key)) })
	err := match.Check(standIns)
	if name := misspelled.FindStringSubmatch(standIns); name != nil && err == nil {
		return "", fmt.Errorf("%s is not a name; write one of a-z and _, or \\{ for a brace", name[1])
	}
	for _, class := range inBrackets.FindAllString(line, -1) {
		if key := reference.FindString(class); key != "" {
			return "", fmt.Errorf("%s cannot be used inside brackets; define a class that has it and the other characters", key)
		}
	}
	expanded := reference.ReplaceAllStringFunc(line, func(key string) (group string) {
		if d := r.definitions[key]; d == nil || len(d.items) == 0 {
			err = cmp.Or(err, fmt.Errorf("%s is not defined; define it above this line", key))
		} else if err == nil {
			group = d.group()
			err = r.spend(len(group))
		}
		return group
	})
	return expanded, err
}

func (d *definition) group() string {
	switch d.kind {
	case classKind:
		return "[" + strings.Join(d.items, "") + "]"
	case patternKind:
		return "(?:" + strings.Join(d.items, "") + ")"
	}
	quoted := make([]string, len(d.items))
	for i, word := range d.items {
		quoted[i] = regexp.QuoteMeta(word)
	}
	return "(?:" + strings.Join(quoted, "|") + ")"
}
