package matcher

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/match"
)

// A condition is true or false of a field's value. It is a list of values, a regular expression or a function.
type condition struct {
	field    *field
	line     int  // of the first pattern that has it
	isCommon bool // see [markCommon]

	values     []string
	expression *expression
	holds      func(value string) bool
}

// An expression is some regular expressions, of which any may be found.
type expression struct {
	sources  []string
	compiled *match.Pattern
}

// termOf returns the term for a condition, which is made only if no other has the same operator and operands.
func (p *parser) termOf(f *field, operator string, operands []string, build func() (condition, error)) (term, error) {
	spelling := fmt.Sprintf("%s %s %q", f.name, operator, operands)
	if p.terms[spelling] == 0 {
		c, err := build()
		if err != nil {
			return 0, err
		}
		c.field, c.line = f, p.line
		p.conditions = append(p.conditions, c)
		p.terms[spelling] = term(len(p.conditions))
	}
	return p.terms[spelling], nil
}

func (p *parser) oneOf(f *field, values ...string) (term, error) {
	return p.termOf(f, "IN", values, func() (condition, error) { return condition{values: values}, nil })
}

func (p *parser) function(f *field, operator string, operands []string, holds func(string) bool) (term, error) {
	return p.termOf(f, operator, operands, func() (condition, error) { return condition{holds: holds}, nil })
}

// termsOf reads what a token pattern gives for an attribute: a value, or an object of operators.
func (p *parser) termsOf(f *field, given any) ([]term, error) {
	if operators, isObject := given.(map[string]any); isObject {
		return eachOperator(operators, func(operator string, operand any) ([]term, error) { return p.operation(f, operator, operand) })
	}
	if iob, isText := given.(string); isText && f.column == document.EntIOB {
		mark := slices.Index([]string{"", "I", "O", "B"}, iob)
		if mark < 0 {
			return nil, fmt.Errorf(`%.40q is not a mark; give "B", "I", "O" or ""`, iob)
		}
		given = float64(mark)
	}
	value, err := f.valueOf(given)
	if err != nil {
		return nil, err
	}
	return single(p.oneOf(f, value))
}

func single(t term, err error) ([]term, error) { return []term{t}, err }

func eachOperator(operators map[string]any, read func(operator string, operand any) ([]term, error)) (all []term, _ error) {
	for _, key := range slices.Sorted(maps.Keys(operators)) {
		terms, err := read(strings.ToUpper(key), operators[key])
		if err != nil {
			return nil, err
		}
		all = append(all, terms...)
	}
	return all, nil
}

// valueOf returns a JSON value as the field has it.
func (f *field) valueOf(given any) (string, error) {
	text, isText := given.(string)
	number, isNumber := given.(float64)
	truth, isTruth := given.(bool)
	switch {
	case f.kind == textField && isText:
		return text, nil
	case f.kind == numberField && isNumber && number == math.Trunc(number):
		return strconv.FormatFloat(number, 'f', 0, 64), nil
	case f.kind == flagField && (isTruth || given == 0.0 || given == 1.0):
		return flagValue(truth || number == 1), nil
	case f.column == document.EntIOB:
		return "", fmt.Errorf("%s is not a number; in a list give 3 for B, 1 for I, 2 for O and 0 for none, as spaCy needs", show(given))
	default:
		wanted := [...]string{textField: "a string", numberField: "a whole number", flagField: "true or false"}
		return "", fmt.Errorf("%s is not a value that it can have; give %s", show(given), wanted[f.kind])
	}
}

func (f *field) listOf(operator string, given any) (values []string, err error) {
	list, isList := given.([]any)
	if !isList {
		return nil, fmt.Errorf("%s has %s; give it a list", operator, show(given))
	}
	values = make([]string, len(list))
	for i := 0; i < len(list) && err == nil; i++ {
		if values[i], err = f.valueOf(list[i]); err == nil && f.column == document.Morph {
			values[i], err = normalMorph(values[i])
		}
	}
	slices.Sort(values)
	return slices.Compact(values), err
}

func (p *parser) operation(f *field, operator string, operand any) ([]term, error) {
	switch _, isFuzzy := fuzzyEdits(operator); {
	case slices.Contains([]string{"IN", "NOT_IN", "IS_SUBSET", "IS_SUPERSET", "INTERSECTS"}, operator):
		values, err := f.listOf(operator, operand)
		if err != nil {
			return nil, err
		}
		return single(p.setOperation(f, operator, values))
	case comparisons[operator] != nil:
		return single(p.comparison(f, operator, operand))
	case operator == "REGEX" || isFuzzy:
		return p.search(f, operator, operand)
	default:
		return nil, fmt.Errorf("the operator %.40q is not supported; choose from IN, NOT_IN, IS_SUBSET, IS_SUPERSET, INTERSECTS, REGEX, FUZZY, FUZZY1 to FUZZY9, ==, !=, <, <=, > and >=", operator)
	}
}

// setOperation returns the term for an operator that has a list. A value of MORPH is a set of features, and any other is a set of one.
func (p *parser) setOperation(f *field, operator string, values []string) (term, error) {
	switch {
	case operator == "NOT_IN":
		t, err := p.oneOf(f, values...)
		return -t, err
	case operator != "IN" && f.column == document.Morph:
		return p.function(f, operator, values, func(morph string) bool { return compareFeatures(morph, operator, values) })
	case operator == "IS_SUPERSET" && len(values) != 1:
		return p.function(f, operator, values, func(string) bool { return len(values) == 0 })
	default:
		return p.oneOf(f, values...)
	}
}

var comparisons = map[string]func(a, b float64) bool{
	"==": func(a, b float64) bool { return a == b },
	"!=": func(a, b float64) bool { return a != b },
	"<":  func(a, b float64) bool { return a < b },
	"<=": func(a, b float64) bool { return a <= b },
	">":  func(a, b float64) bool { return a > b },
	">=": func(a, b float64) bool { return a >= b },
}

func (p *parser) comparison(f *field, operator string, operand any) (term, error) {
	bound, isNumber := operand.(float64)
	if f.kind != numberField {
		return 0, fmt.Errorf("%s compares numbers, such as LENGTH; give the value itself, or use IN or NOT_IN", operator)
	} else if !isNumber {
		return 0, fmt.Errorf("%s has %s; give it a number", operator, show(operand))
	}
	compare := comparisons[operator]
	return p.function(f, operator, []string{fmt.Sprint(bound)}, func(value string) bool {
		number, _ := strconv.Atoi(value) // the field has made it
		return compare(float64(number), bound)
	})
}

// search reads the operand of REGEX or FUZZY: a string, or an object with lists under IN or NOT_IN.
func (p *parser) search(f *field, operator string, operand any) ([]term, error) {
	text, isText := operand.(string)
	lists, isObject := operand.(map[string]any)
	switch {
	case f.kind != textField:
		return nil, fmt.Errorf("%s is for attributes that are text; use IN, or a comparison", operator)
	case isText:
		return single(p.searchAny(f, operator, []string{text}))
	case !isObject:
		return nil, fmt.Errorf(`%s has %s; give it a string, or {"IN": [...]}`, operator, show(operand))
	case f.column == document.Morph:
		return nil, fmt.Errorf("a list inside %s is not supported for this attribute; give one string, or use INTERSECTS", operator)
	}
	return eachOperator(lists, func(inner string, list any) ([]term, error) {
		if inner != "IN" && inner != "NOT_IN" {
			return nil, fmt.Errorf("%.40q inside %s is not supported; use IN or NOT_IN", inner, operator)
		}
		texts, err := f.listOf(inner, list)
		if err != nil {
			return nil, err
		}
		t, err := p.searchAny(f, operator, texts)
		if inner == "NOT_IN" {
			t = -t
		}
		return single(t, err)
	})
}

func (p *parser) searchAny(f *field, operator string, texts []string) (term, error) {
	if edits, isFuzzy := fuzzyEdits(operator); isFuzzy {
		return p.function(f, operator, texts, func(value string) bool {
			return slices.ContainsFunc(texts, func(text string) bool { return isNear(value, text, edits) })
		})
	}
	return p.termOf(f, operator, texts, func() (condition, error) {
		for _, source := range texts {
			if err := match.Check(source); err != nil {
				return condition{}, fmt.Errorf("the REGEX %.60q: %w", source, err)
			}
		}
		compiled, err := match.CompileAnywhere(texts...)
		if err != nil {
			return condition{}, errors.New("the REGEX is too large; lower its repeat counts, or divide it among several patterns")
		}
		return condition{expression: &expression{texts, compiled}}, nil
	})
}

// fuzzyEdits returns the digit of an operator such as FUZZY2, or 0 for FUZZY itself.
func fuzzyEdits(operator string) (edits int, isFuzzy bool) {
	digit, isFuzzy := strings.CutPrefix(operator, "FUZZY")
	edits, _ = strconv.Atoi(digit)
	return edits, isFuzzy && (digit == "" || len(digit) == 1 && edits > 0)
}

// isNear reports whether a value is within so many edits of a pattern's text. With 0, that is spaCy's default: 30% of the text, and at least 2.
func isNear(value, text string, edits int) bool {
	length := utf8.RuneCountInString(text)
	if edits == 0 {
		edits = max(2, int(math.RoundToEven(0.3*float64(length))))
	}
	longer := utf8.RuneCountInString(value) - length
	return max(longer, -longer) <= edits && levenshtein.ComputeDistance(value, text) <= edits
}
