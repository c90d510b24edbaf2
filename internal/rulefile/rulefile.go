// Package rulefile reads a language's rules: from our folders of text files, which
// docs/rules.md specifies, or from the file that spaCy saves.
package rulefile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Extension ends the name of a file of rules.
const Extension = ".rules"

// Rules are a language's rules in the form that spaCy keeps them.
type Rules struct {
	// Python regular expressions, empty where the language has none.
	Prefix, Suffix, Infix, Token, URL string
	// SpecialCases maps a text to the tokens that spell it.
	SpecialCases map[string][]Token
	// RejoinAll has the second pass look for every special case, and not just those that could be cut.
	RejoinAll bool
	// Base is the language that the rules extend, if they do.
	Base string

	written *reader
}

// A Token is part of a special case.
type Token struct{ Text, Norm string }

// Words returns the list that rule files define under a name.
func (r *Rules) Words(name string) []string {
	words, _ := r.written.lookUp("{"+name+"}", wordsKind)
	return words
}

// Pattern returns the Python regular expression that rule files define under a name, or "" if there is none.
func (r *Rules) Pattern(name string) string {
	pieces, _ := r.written.lookUp("{"+name+"}", patternKind)
	return strings.Join(pieces, "")
}

// A reader holds what the lines so far have defined.
type reader struct {
	definitions map[string]*definition
	patterns    map[string][]string // by section, each line expanded
	cases       map[string][]Token
	base        string

	folder   fs.FS
	builtIn  func(code string) (*Rules, error)
	headings int
	room     int // in bytes, for what names expand to
}

// maxExpansion is twenty times what spaCy's largest language would need.
const maxExpansion = 32 << 20

var errTooLarge = fmt.Errorf("the names expand to over %d MB of rules; use fewer or shorter lists", maxExpansion>>20)

func (r *reader) spend(bytes int) error {
	r.room -= bytes
	if r.room < 0 {
		return errTooLarge
	}
	return nil
}

// Names returns the rule files of a folder, in order.
func Names(folder fs.FS) []string {
	names, _ := fs.Glob(folder, "[^.]*") // the pattern is valid
	return slices.DeleteFunc(names, func(name string) bool { return !IsNamed(name) })
}

// IsNamed reports whether a name is a rule file's, in any letter case or with the .txt that an editor may add.
func IsNamed(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(strings.ToLower(name), ".txt"), Extension)
}

// Read reads the named files of a folder, or else all its rule files. They may extend what builtIn gives.
func Read(folder fs.FS, builtIn func(code string) (*Rules, error), names ...string) (*Rules, error) {
	if len(names) == 0 {
		names = Names(folder)
	}
	r := &reader{
		definitions: map[string]*definition{}, patterns: map[string][]string{}, cases: map[string][]Token{},
		folder: folder, builtIn: builtIn, room: maxExpansion,
	}
	for _, name := range names {
		text, err := fs.ReadFile(folder, name)
		if err == nil {
			text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
		}
		if err == nil {
			err = r.readFile(name, string(text))
		}
		if err != nil {
			return nil, err
		}
	}
	if r.base == "" && len(r.cases)+len(r.patterns) == 0 {
		return nil, errors.New("the files hold no rules; start one with a line such as: extends en")
	}
	return &Rules{
		Prefix:       r.prefixPattern(),
		Suffix:       r.anyOf("suffixes", "(?:%s)$"),
		Infix:        r.anyOf("infixes", "%s"),
		Token:        r.anyOf("tokens", "(?:%s)$"),
		URL:          r.anyOf("urls", "(?:%s)$"),
		SpecialCases: r.cases,
		Base:         r.base,
		written:      r,
	}, nil
}

func (r *reader) anyOf(section, format string) string {
	if len(r.patterns[section]) == 0 {
		return ""
	}
	return fmt.Sprintf(format, strings.Join(r.patterns[section], "|"))
}

func (r *reader) prefixPattern() string {
	atStart, anywhere := r.anyOf("prefixes", "^(?:%s)"), r.anyOf(prefixesAnywhere, "%s")
	if atStart == "" || anywhere == "" {
		return atStart + anywhere
	}
	return atStart + "|" + anywhere
}

// A section takes the indented lines under its heading, one by one.
type section func(line string) error

func noSection(string) error {
	return fmt.Errorf("an indented line comes before any heading; put a heading such as %q above it", "prefixes")
}

var (
	comment         = regexp.MustCompile(`^#+(\s|$)`)
	trailingComment = regexp.MustCompile(`\s#+\s+[\pL\d]`)
)

func (r *reader) readFile(name, text string) error {
	current := section(noSection)
	for i, raw := range strings.Split(text, "\n") {
		line := strings.Trim(raw, " \t\r")
		err := checkText(line)
		switch {
		case err != nil:
		case line == "" || comment.MatchString(line) || raw[0] == '#' && !strings.ContainsAny(line, `\[{`):
		case strings.Contains(line, "#") && trailingComment.MatchString(line):
			err = errors.New("a comment needs a line of its own; move it there, or put a # that is meant as text last")
		case raw[0] == ' ' || raw[0] == '\t':
			err = current(line)
		default:
			current, err = r.openWithList(strings.Fields(line))
			r.headings++
		}
		if err != nil {
			return fmt.Errorf("%s: line %d: %w", name, i+1, err)
		}
	}
	return nil
}

func checkText(line string) error {
	switch {
	case !utf8.ValidString(line) || strings.Contains(line, "\x00"):
		return errors.New("the line is not UTF-8 text; save the file as that")
	case strings.Contains(line, "\r"):
		return errors.New("its lines end in CR alone; convert them to LF")
	}
	return nil
}

// prefixesAnywhere are searched for in the whole chunk. spaCy's Indonesian and Malay have one such.
const prefixesAnywhere = "prefixes anywhere"

var patternSections = []string{"prefixes", prefixesAnywhere, "suffixes", "infixes", "tokens", "urls"}

func (r *reader) open(heading []string) (section, error) {
	title, first, rest := strings.Join(heading, " "), heading[0], strings.Join(heading[1:], " ")
	kind, isDefinition := definitionKinds[first]
	spellings, areSpellings := spellingsNamed(heading[1:])
	switch {
	case isDefinition && len(heading) == 2:
		return r.define(rest, kind)
	case first == "extends" && len(heading) == 2:
		return noSection, r.extend(rest)
	case slices.Contains(patternSections, title):
		return r.addPatterns(title, len(r.patterns[title])), nil
	case slices.Contains(patternSections, first) && rest == "first":
		return r.addPatterns(first, 0), nil
	case first == "except" && slices.Contains(patternSections, rest):
		return r.removePatterns(rest), nil
	case first == "without" && slices.Contains(patternSections, rest):
		delete(r.patterns, rest)
		return noLines, nil
	case title == "without cases":
		clear(r.cases)
		return noLines, nil
	case first == "keep" && areSpellings:
		return func(line string) error { return r.keep(line, spellings) }, nil
	case first == "cases" && areSpellings:
		return func(line string) error { return r.addCases(line, spellings) }, nil
	case title == "except":
		return r.except, nil
	case title == "respell":
		return r.respell, nil
	default:
		return nil, fmt.Errorf("%.60q is not a heading; write one such as keep, cases, prefixes, suffixes or infixes, or indent the line with spaces if it belongs to the section above", title)
	}
}

func noLines(string) error {
	return errors.New("without removes a whole section, and takes no lines; to remove only some, write except")
}

func (r *reader) extend(code string) error {
	if r.headings > 0 {
		return errors.New("extends has to come before all else, once; move it to the top of the first file")
	}
	base, err := r.builtIn(code)
	if err != nil {
		return fmt.Errorf("only a built-in language can be extended, and %.20q is none; name one such as en or xx", code)
	}
	r.base = code
	r.definitions = maps.Clone(base.written.definitions)
	r.cases = maps.Clone(base.written.cases)
	for title, lines := range base.written.patterns {
		r.patterns[title] = slices.Clone(lines)
	}
	return nil
}

// addPatterns inserts a section's lines from a place on.
func (r *reader) addPatterns(title string, at int) section {
	return func(line string) error {
		pattern, err := r.expandPattern(line)
		r.patterns[title] = slices.Insert(r.patterns[title], at, "(?:"+pattern+")")
		at++
		return err
	}
}

func (r *reader) removePatterns(title string) section {
	return func(line string) error {
		pattern, err := r.expandPattern(line)
		at := slices.Index(r.patterns[title], "(?:"+pattern+")")
		if err != nil || at < 0 {
			return cmp.Or(err, fmt.Errorf("the %s have no such line; copy it exactly from the rules that these extend", title))
		}
		r.patterns[title] = slices.Delete(r.patterns[title], at, at+1)
		return nil
	}
}
