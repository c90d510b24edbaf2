package match

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A SyntaxError says why a pattern is malformed, or which of its features cannot be run.
type SyntaxError struct {
	Offset int // in code points, as Python counts
	Cause  string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("%s (at character %d of the pattern)", e.Cause, e.Offset+1)
}

const maxGroupDepth = 100

type flags struct{ ignoreCase, multiline, dotAll, verbose bool }

// A parser keeps its first error and then behaves as if the source had ended.
type parser struct {
	source string
	at     int
	depth  int
	flags  flags
	err    *SyntaxError
	// chars holds one node for each spelling of a set. French repeats three
	// huge classes hundreds of times.
	chars map[charKey]*node
	sets  []charSet
}

type charKey struct {
	spelling   string
	ignoreCase bool
}

// parse returns a pattern's tree and the character sets in it.
func parse(source string) (*node, []charSet, error) {
	p := &parser{chars: map[charKey]*node{}}
	tree := p.parse(source)
	if p.err != nil {
		return nil, nil, p.err
	}
	return tree, p.sets, nil
}

// parse returns the tree of one pattern, which shares its sets with the earlier ones.
func (p *parser) parse(source string) *node {
	p.source, p.at, p.flags = source, 0, flags{}
	if !utf8.ValidString(source) {
		p.fail("the pattern is not valid UTF-8")
	}
	tree := p.choice()
	if p.more() {
		p.fail("this ) closes no group")
	}
	return tree
}

func (p *parser) fail(format string, args ...any) *node {
	if p.err == nil {
		p.err = &SyntaxError{utf8.RuneCountInString(p.source[:p.at]), fmt.Sprintf(format, args...)}
	}
	p.at = len(p.source)
	return sequence()
}

func (p *parser) refuse(feature string) *node {
	return p.fail("%s are not supported; rewrite the pattern without them", feature)
}

func (p *parser) more() bool { return p.at < len(p.source) }

func (p *parser) sees(prefix string) bool { return strings.HasPrefix(p.source[p.at:], prefix) }

func (p *parser) take(prefix string) bool {
	if !p.sees(prefix) {
		return false
	}
	p.at += len(prefix)
	return true
}

func (p *parser) next() rune {
	r, width := utf8.DecodeRuneInString(p.source[p.at:])
	p.at += width
	return r
}

// takeRun consumes up to limit bytes that are all in allowed.
func (p *parser) takeRun(allowed string, limit int) string {
	start := p.at
	for p.more() && p.at-start < limit && strings.IndexByte(allowed, p.source[p.at]) >= 0 {
		p.at++
	}
	return p.source[start:p.at]
}

// skipPast consumes everything up to and including the next end, if there is one.
func (p *parser) skipPast(end string) bool {
	_, rest, found := strings.Cut(p.source[p.at:], end)
	p.at = len(p.source) - len(rest)
	return found
}

func (p *parser) choice() *node {
	branches := []*node{p.sequence()}
	for p.take("|") {
		branches = append(branches, p.sequence())
	}
	if len(branches) == 1 {
		return branches[0]
	}
	return choice(branches...)
}

func (p *parser) sequence() *node {
	var items []*node
	for p.skipComments(); p.more() && !p.sees("|") && !p.sees(")"); p.skipComments() {
		least, most, isRepeat := p.quantifier()
		last := len(items) - 1
		switch {
		case !isRepeat:
			items = append(items, p.atom())
		case last < 0 || items[last] == textStart || items[last] == textEnd || items[last] == dollar:
			return p.fail("there is nothing to repeat; put \\ before the character to match it")
		case items[last].kind == repeatNode:
			return p.fail("a repeat follows a repeat; put the first in (?:...)")
		case p.sees("+"):
			return p.refuse("possessive repeats")
		default:
			items[last] = &node{kind: repeatNode, subs: []*node{items[last]}, min: least, max: most, lazy: p.take("?")}
		}
	}
	return sequence(items...)
}

func (p *parser) skipComments() {
	for {
		switch {
		case p.take("(?#"):
			if !p.skipPast(")") {
				p.fail("a comment is never closed; add )")
			}
		case p.flags.verbose && p.take("#"):
			p.skipPast("\n")
		case p.flags.verbose && p.takeRun(" \t\n\r\v\f", len(p.source)) != "":
		default:
			return
		}
	}
}

func (p *parser) quantifier() (least, most int, found bool) {
	start := p.at
	switch {
	case p.take("*"):
		return 0, unbounded, true
	case p.take("+"):
		return 1, unbounded, true
	case p.take("?"):
		return 0, 1, true
	case p.sees("{}") || !p.take("{"):
		return 0, 0, false
	}
	least = p.count(0)
	most = least
	if p.take(",") {
		most = p.count(unbounded)
	}
	if !p.take("}") {
		p.at = start // not a count, so the brace stands for itself
		return 0, 0, false
	}
	if most != unbounded && most < least {
		p.fail("the counts of a repeat are the wrong way round")
	}
	return least, most, true
}

func (p *parser) count(absent int) int {
	number := p.takeRun(decimalDigits, len(p.source))
	if number == "" {
		return absent
	}
	n, _ := strconv.Atoi(number) // on overflow n is the largest int, and the compiler refuses it
	return n
}

func (p *parser) atom() *node {
	switch r := p.next(); {
	case r == '(':
		return p.group()
	case r == '[':
		return p.class()
	case r == '\\':
		return p.escape()
	case r == '.' && p.flags.dotAll:
		return p.named("any", anyChar)
	case r == '.':
		return p.notNewline()
	case r == '^' && p.flags.multiline:
		return lookAround(behindNode, true, p.notNewline())
	case r == '^':
		return textStart
	case r == '$' && p.flags.multiline:
		return lookAround(aheadNode, true, p.notNewline())
	case r == '$':
		return dollar
	default:
		return p.literal(r)
	}
}

// group parses what follows an opening parenthesis.
func (p *parser) group() *node {
	switch {
	case !p.take("?"), p.take(":"):
		return p.groupBody(p.flags)
	case p.take("="):
		return lookAround(aheadNode, false, p.groupBody(p.flags))
	case p.take("!"):
		return lookAround(aheadNode, true, p.groupBody(p.flags))
	case p.take("<="):
		return lookAround(behindNode, false, p.groupBody(p.flags))
	case p.take("<!"):
		return lookAround(behindNode, true, p.groupBody(p.flags))
	case p.take("P<"):
		p.skipPast(">")
		return p.groupBody(p.flags)
	case p.sees("P="):
		return p.refuse("back-references")
	case p.sees("("):
		return p.refuse("conditional groups")
	case p.sees(">"):
		return p.refuse("atomic groups")
	default:
		return p.flagGroup()
	}
}

func (p *parser) groupBody(inner flags) *node {
	if p.depth == maxGroupDepth {
		return p.fail("groups are nested more than %d deep", maxGroupDepth)
	}
	outer := p.flags
	p.flags, p.depth = inner, p.depth+1
	body := p.choice()
	p.flags, p.depth = outer, p.depth-1
	if !p.take(")") {
		return p.fail("a group is never closed; add )")
	}
	return body
}

// flagGroup parses the rest of (?i) or (?i-s:...).
func (p *parser) flagGroup() *node {
	changed, on := p.flags, true
	for p.more() {
		switch r := p.next(); r {
		case 'i':
			changed.ignoreCase = on
		case 'm':
			changed.multiline = on
		case 's':
			changed.dotAll = on
		case 'x':
			changed.verbose = on
		case 'u': // text patterns are always Unicode
		case 'a', 'L':
			return p.refuse("the flags (?a) and (?L)")
		case '-':
			on = false
		case ':':
			return p.groupBody(changed)
		case ')':
			p.flags = changed
			return p.sequence()
		default:
			return p.fail("%q is not a flag or a kind of group", r)
		}
	}
	return p.fail("a group is never closed; add )")
}
