// Package rulefile reads the folders of text files in which a language's rules
// are written. docs/rules.md specifies the format.
package rulefile

import (
	"fmt"
	"io/fs"
	"strings"
)

// Rules are a language's rules in the form that spaCy keeps them.
type Rules struct {
	// Python regular expressions, empty where the language has none.
	Prefix, Suffix, Infix, Token, URL string
	// SpecialCases maps a text to the tokens that spell it.
	SpecialCases map[string][]Token
}

// A Token is part of a special case.
type Token struct{ Text, Norm string }

// A reader holds what the lines so far have defined.
type reader struct {
	definitions map[string]*definition
	patterns    map[string][]string // by section, each line expanded
	cases       map[string][]Token
}

// Read reads a folder's *.rules files in the order of their names.
func Read(folder fs.FS) (*Rules, error) {
	names, err := fs.Glob(folder, "*.rules")
	if err != nil {
		return nil, err
	}
	r := &reader{definitions: map[string]*definition{}, patterns: map[string][]string{}, cases: map[string][]Token{}}
	for _, name := range names {
		text, err := fs.ReadFile(folder, name)
		if err != nil {
			return nil, err
		}
		if err := r.readFile(name, string(text)); err != nil {
			return nil, err
		}
	}
	return &Rules{
		Prefix:       r.anyOf("prefixes", "^(?:%s)"),
		Suffix:       r.anyOf("suffixes", "(?:%s)$"),
		Infix:        r.anyOf("infixes", "%s"),
		Token:        r.anyOf("tokens", "(?:%s)$"),
		URL:          r.anyOf("urls", "(?:%s)$"),
		SpecialCases: r.cases,
	}, nil
}

func (r *reader) anyOf(section, format string) string {
	if len(r.patterns[section]) == 0 {
		return ""
	}
	return fmt.Sprintf(format, strings.Join(r.patterns[section], "|"))
}

// A section takes the indented lines under its heading, one by one.
type section func(line string) error

func (r *reader) readFile(name, text string) error {
	current := section(func(string) error {
		return fmt.Errorf("an indented line comes before any heading; put a heading such as %q above it", "prefixes")
	})
	for i, raw := range strings.Split(text, "\n") {
		line := strings.Trim(raw, " \t\r")
		var err error
		switch {
		case line == "" || line == "#" || strings.HasPrefix(line, "# "):
		case raw[0] == ' ' || raw[0] == '\t':
			err = current(line)
		default:
			current, err = r.open(strings.Fields(line))
		}
		if err != nil {
			return fmt.Errorf("%s: line %d: %w", name, i+1, err)
		}
	}
	return nil
}

func (r *reader) open(heading []string) (section, error) {
	if len(heading) == 2 {
		if kind, found := definitionKinds[heading[0]]; found {
			return r.define(heading[1], kind)
		}
	}
	switch title := strings.Join(heading, " "); title {
	case "prefixes", "suffixes", "infixes", "tokens", "urls":
		return func(line string) error {
			pattern, err := r.expandPattern(line)
			r.patterns[title] = append(r.patterns[title], "(?:"+pattern+")")
			return err
		}, nil
	case "keep":
		return r.keep, nil
	case "cases":
		return func(line string) error { return r.addCases(line, false) }, nil
	case "cases capitalized":
		return func(line string) error { return r.addCases(line, true) }, nil
	case "except":
		return r.except, nil
	case "respell":
		return r.respell, nil
	default:
		return nil, fmt.Errorf("%q is not a heading; indent the line if it belongs to the section above", title)
	}
}
