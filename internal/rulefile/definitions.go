package rulefile

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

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
}

var (
	reference = regexp.MustCompile(`\{[a-z][a-z_]*\}`)
	// misspelled finds what Python would take for literal braces.
	misspelled = regexp.MustCompile(`(?:^|[^\\])(\{[A-Za-z]\w*\})`)
	classItem  = regexp.MustCompile(`^(U\+[0-9A-F]{4,6}|.)(?:-(U\+[0-9A-F]{4,6}|.))?$`)
)

func isReference(field string) bool { return field != "" && reference.FindString(field) == field }

func (r *reader) define(name string, kind definitionKind) (section, error) {
	key := "{" + name + "}"
	if !isReference(key) || r.definitions[key] != nil {
		return nil, fmt.Errorf("the name %q is taken or malformed; choose a new one, of a-z and _", name)
	}
	d := &definition{kind: kind}
	r.definitions[key] = d
	return func(line string) error {
		items, err := r.items(kind, line)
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
	var items []string
	for _, field := range strings.Fields(line) {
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

// classRange turns a, a-z or U+0061-U+007A into part of a Python character class.
func classRange(field string) (string, error) {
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
