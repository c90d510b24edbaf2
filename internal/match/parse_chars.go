package match

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	octalDigits   = "01234567"
	decimalDigits = octalDigits + "89"
	hexDigits     = decimalDigits + "abcdefABCDEF"
)

// char returns the node for a set, which build makes the first time that it is spelled.
func (p *parser) char(spelling string, build func() charSet) *node {
	key := charKey{spelling, p.flags.ignoreCase}
	if p.chars[key] == nil {
		p.chars[key] = &node{kind: charNode, set: build()}
		p.sets = append(p.sets, p.chars[key].set)
	}
	return p.chars[key]
}

func (p *parser) named(name string, set charSet) *node {
	return p.char(name, func() charSet { return set })
}

func (p *parser) notNewline() *node { return p.char("dot", newline.negated) }

func (p *parser) literal(r rune) *node {
	return p.char("'"+strconv.Itoa(int(r)), func() charSet { return p.withCases(charSet{{r, r}}) })
}

func (p *parser) withCases(set charSet) charSet {
	if p.flags.ignoreCase {
		return set.folded()
	}
	return set
}

// class parses what follows an opening bracket.
func (p *parser) class() *node {
	start := p.at - 1
	if known := p.knownClass(start); known != nil {
		return known
	}
	negated := p.take("^")
	var listed, categories charSet
	for first := true; first || !p.take("]"); first = false {
		if !p.more() {
			return p.fail("a character class is never closed; add ]")
		}
		lo, category := p.classMember()
		hi := lo
		if !p.sees("-]") && p.take("-") {
			var upperCategory charSet
			hi, upperCategory = p.classMember()
			if category != nil || upperCategory != nil || hi < lo {
				return p.fail("a range must run from one character to a later one; write \\- for a hyphen")
			}
		}
		if category != nil {
			categories = append(categories, category...)
		} else {
			listed = append(listed, runeRange{lo, hi})
		}
	}
	return p.char(p.source[start:p.at], func() charSet {
		set := union(p.withCases(listed.normalized()), categories)
		if negated {
			return set.negated()
		}
		return set
	})
}

// knownClass passes over a class that is spelled as an earlier one was, and returns its node.
func (p *parser) knownClass(start int) *node {
	end := strings.IndexByte(p.source[start:], ']')
	known := p.chars[charKey{p.source[start : start+end+1], p.flags.ignoreCase}]
	if known != nil {
		p.at = start + end + 1
	}
	return known
}

// classMember parses one character, or a category such as \w.
func (p *parser) classMember() (rune, charSet) {
	if r := p.next(); r != '\\' {
		return r, nil
	}
	if p.take("b") {
		return '\b', nil
	}
	if set := p.category(); set != nil {
		return 0, set
	}
	return p.escapedChar(), nil
}

// escape parses what follows a backslash outside a class.
func (p *parser) escape() *node {
	start := p.at - 1
	if set := p.category(); set != nil {
		return p.named(p.source[start:p.at], set)
	}
	switch {
	case p.take("A"):
		return textStart
	case p.take("Z"):
		return textEnd
	case p.take("b"):
		return p.wordBoundary()
	case p.take("B"):
		// Python finds no \B in the empty text.
		return lookAround(aheadNode, true, choice(p.wordBoundary(), sequence(textStart, textEnd)))
	case p.seesBackReference():
		return p.refuse("back-references")
	default:
		return p.literal(p.escapedChar())
	}
}

func (p *parser) wordBoundary() *node {
	word := p.named(`\w`, wordChars())
	return choice(
		sequence(lookAround(behindNode, false, word), lookAround(aheadNode, true, word)),
		sequence(lookAround(behindNode, true, word), lookAround(aheadNode, false, word)),
	)
}

// seesBackReference tells \1 and \12 from the octal escapes \0 and \123.
func (p *parser) seesBackReference() bool {
	ahead := p.source[p.at:min(p.at+3, len(p.source))]
	isOctal := len(ahead) == 3 && strings.Trim(ahead, octalDigits) == ""
	return ahead != "" && '1' <= ahead[0] && ahead[0] <= '9' && !isOctal
}

func (p *parser) category() charSet {
	switch p.takeRun("dDsSwW", 1) {
	case "d":
		return digits()
	case "D":
		return digits().negated()
	case "s":
		return spaces
	case "S":
		return spaces.negated()
	case "w":
		return wordChars()
	case "W":
		return wordChars().negated()
	default:
		return nil
	}
}

// escapedChar parses the rest of an escape that stands for one character.
func (p *parser) escapedChar() rune {
	if !p.more() {
		p.fail("the pattern ends in a backslash")
		return 0
	}
	if octal := p.takeRun(octalDigits, 3); octal != "" {
		value, err := strconv.ParseUint(octal, 8, 8)
		if err != nil {
			p.fail("the octal escape \\%s is above \\377", octal)
		}
		return rune(value)
	}
	r := p.next()
	if i := strings.IndexRune("afnrtv", r); i >= 0 {
		return rune("\a\f\n\r\t\v"[i])
	}
	if i := strings.IndexRune("xuU", r); i >= 0 {
		length := 2 << i
		hex := p.takeRun(hexDigits, length)
		value, err := strconv.ParseUint(hex, 16, 32)
		if err != nil || len(hex) < length || value > unicode.MaxRune {
			p.fail("\\%c needs a code point of %d hexadecimal digits", r, length)
			return 0
		}
		return rune(value)
	}
	if r == 'N' {
		p.refuse(`character names (\N)`)
	} else if r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
		p.fail("\\%c is not an escape in Python's patterns", r)
	}
	return r
}
