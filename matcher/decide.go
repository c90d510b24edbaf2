package matcher

import (
	"fmt"
	"slices"

	"github.com/corpuspack/corpuspack/internal/match"
)

// fieldConditions are all the conditions on one field, arranged so that few have to be tried on a value.
type fieldConditions struct {
	*field
	byValue     map[string][]uint32
	functions   []uint32
	expressions []expressionGroup
}

// An expressionGroup is some conditions that are regular expressions. One search of them all rules out most values.
type expressionGroup struct {
	conditions []uint32
	any        *match.Pattern // nil if there is only one, or they are too large together
}

const expressionsPerGroup = 32

// arrange returns the conditions by their fields. Their numbers count from 1.
func arrange(conditions []condition) (fields []*fieldConditions) {
	byField, expressions := map[*field]*fieldConditions{}, map[*field][]uint32{}
	for i, c := range conditions {
		f, number := byField[c.field], uint32(i+1)
		if f == nil {
			f = &fieldConditions{field: c.field, byValue: map[string][]uint32{}}
			byField[c.field], fields = f, append(fields, f)
		}
		for _, value := range c.values {
			f.byValue[value] = append(f.byValue[value], number)
		}
		if c.holds != nil {
			f.functions = append(f.functions, number)
		} else if c.expression != nil {
			expressions[c.field] = append(expressions[c.field], number)
		}
	}
	for _, f := range fields {
		for numbers := range slices.Chunk(expressions[f.field], expressionsPerGroup) {
			group := expressionGroup{conditions: numbers}
			var sources []string
			for _, number := range numbers {
				sources = append(sources, conditions[number-1].expression.sources...)
			}
			if len(numbers) > 1 {
				group.any, _ = match.CompileAnywhere(sources...) // without it, each is tried
			}
			f.expressions = append(f.expressions, group)
		}
	}
	return fields
}

// A decider finds the conditions that values meet. It serves one goroutine at a time.
type decider struct {
	conditions []condition
	matchers   map[*match.Pattern]*match.Matcher
	budget     match.Budget
	err        error // the first
}

// appendMet appends the conditions that a field's value meets.
func (d *decider) appendMet(dst []uint32, f *fieldConditions, value string) []uint32 {
	dst = append(dst, f.byValue[value]...)
	for _, number := range f.functions {
		if d.conditions[number-1].holds(value) {
			dst = append(dst, number)
		}
	}
	for _, group := range f.expressions {
		if group.any != nil && !d.finds(group.any, value) && !d.budget.Spent() {
			continue
		}
		for _, number := range group.conditions {
			c := &d.conditions[number-1]
			if d.err == nil && d.finds(c.expression.compiled, value) {
				dst = append(dst, number)
			}
			if d.err == nil && d.budget.Spent() {
				d.err = fmt.Errorf("line %d: the REGEX takes too many steps on the token of %d bytes that starts %.40q; simplify its look-around", c.line, len(value), value)
			}
		}
	}
	return dst
}

// finds means nothing if it leaves the budget spent.
func (d *decider) finds(p *match.Pattern, value string) bool {
	const stepsPerValue, stepsPerByte = 200_000_000, 200
	m := d.matchers[p]
	if m == nil {
		m = p.NewMatcher(&d.budget)
		d.matchers[p] = m
	}
	d.budget.Steps = stepsPerValue + stepsPerByte*int64(len(value))
	return m.Match(value)
}
