package matcher

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A repeat is spelled out in the tree of patterns, so these bound its size.
const maxRepeat, maxSteps = 1000, 10_000_000

// A test is what a pattern asks of one token: that it meets all of some terms or, if the test is negated, not all.
type test struct {
	terms   []term
	negated bool
}

// A term is the number of a condition, or the negative of that if the condition must not hold. Conditions count from 1.
type term int32

func (t term) condition() uint32 { return uint32(max(t, -t)) }

// A parser gathers the patterns of a file.
type parser struct {
	Patterns
	fields     map[string]*field
	terms      map[string]term // by the spelling of the condition
	spelledOut int             // steps, with each repeat counted
	line       int             // that is being read
}

func newParser() *parser { return &parser{fields: newFields(), terms: map[string]term{}} }

// steps reads a token pattern.
func (p *parser) steps(tokens []any) (steps []step, _ error) {
	for i, token := range tokens {
		attrs, isObject := token.(map[string]any)
		if !isObject {
			return nil, fmt.Errorf(`token %d is %s; give an object, such as {"LOWER": "york"}`, i+1, show(token))
		}
		s, err := p.step(attrs)
		if err != nil {
			return nil, fmt.Errorf("token %d: %w", i+1, err)
		}
		if p.spelledOut += max(s.least+1, s.most); p.spelledOut > maxSteps {
			return nil, errors.New("the patterns so far have over 10 million tokens and repeats; use fewer, or lower their counts")
		}
		if s.most != 0 {
			steps = append(steps, s)
		}
	}
	return steps, nil
}

func (p *parser) step(attrs map[string]any) (s step, err error) {
	s.least, s.most = 1, 1
	for _, key := range slices.Sorted(maps.Keys(attrs)) {
		var terms []term
		switch name := strings.ToUpper(key); {
		case name == "OP":
			err = s.setOperator(attrs[key])
		case name == "_":
			err = errors.New(`custom attributes ("_") are not supported, since only Python can compute them; remove the test`)
		case p.fields[name] == nil:
			err = fmt.Errorf("the attribute %.40q is not supported; choose from OP, %s", key, strings.Join(slices.Sorted(maps.Keys(p.fields)), ", "))
		default:
			if terms, err = p.termsOf(p.fields[name], attrs[key]); err != nil {
				err = fmt.Errorf("%s: %w", name, err)
			}
		}
		if err != nil {
			return s, err
		}
		s.terms = append(s.terms, terms...)
	}
	slices.Sort(s.terms)
	return s, nil
}

var repeatCounts = regexp.MustCompile(`^\{(\d*)(,?)(\d*)\}$`)

func (s *step) setOperator(value any) error {
	op, _ := value.(string)
	switch counts := repeatCounts.FindStringSubmatch(op); {
	case op == "1":
	case op == "!":
		s.negated = true
	case op == "?":
		s.least = 0
	case op == "*":
		s.least, s.most = 0, unbounded
	case op == "+":
		s.most = unbounded
	case counts == nil || counts[1]+counts[3] == "":
		return fmt.Errorf("the OP %s is not supported; choose from !, ?, *, +, {n}, {n,m}, {n,} and {,m}", show(value))
	default:
		// A count that is left out gives 0, and one that overflows gives the largest int.
		s.least, _ = strconv.Atoi(counts[1])
		s.most, _ = strconv.Atoi(counts[3])
		if counts[2] == "" {
			s.most = s.least
		} else if counts[3] == "" {
			s.most = unbounded
		}
	}
	if max(s.least, s.most) > maxRepeat {
		return fmt.Errorf("the OP %s counts past %d; give a lower count, or use * or +", show(value), maxRepeat)
	} else if s.most != unbounded && s.most < s.least {
		return fmt.Errorf("the OP %s has its counts the wrong way round; give the lower one first", show(value))
	}
	return nil
}
