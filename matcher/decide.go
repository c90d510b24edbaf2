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
	byFlag      [2][]uint32 // the same for a flag, without hashing
	functions   []uint32
	expressions []expressionGroup
}

// An expressionGroup is one condition that is a regular expression, or some smaller groups. One search of all their expressions rules out most values.
type expressionGroup struct {
	any       *match.Pattern // nil if they are too large together
	condition uint32
	members   []expressionGroup
}

// groupSize is the most members that a group has. Groups are two deep.
const groupSize = 16

// groupsOf divides some conditions into groups of up to so many.
func groupsOf(conditions []condition, all []uint32, size int) (groups []expressionGroup) {
	for numbers := range slices.Chunk(all, size) {
		if len(numbers) == 1 {
			groups = append(groups, expressionGroup{any: conditions[numbers[0]-1].expression.compiled, condition: numbers[0]})
			continue
		}
		members := groupsOf(conditions, numbers, size/groupSize)
		if len(members) == 1 {
			groups = append(groups, members[0])
			continue
		}
		var sources []string
		for _, number := range numbers {
			sources = append(sources, conditions[number-1].expression.sources...)
		}
		together, _ := match.CompileAnywhere(sources...) // without it, each member is tried
		groups = append(groups, expressionGroup{any: together, members: members})
	}
	return groups
}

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
		f.byFlag = [2][]uint32{f.byValue[flagValue(false)], f.byValue[flagValue(true)]}
		f.expressions = groupsOf(conditions, expressions[f.field], groupSize*groupSize)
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
	if f.kind != flagField {
		dst = append(dst, f.byValue[value]...)
	} else {
		dst = append(dst, f.byFlag[value[0]-'0']...)
	}
	for _, number := range f.functions {
		if d.conditions[number-1].holds(value) {
			dst = append(dst, number)
		}
	}
	return d.appendFound(dst, f.expressions, value)
}

// appendFound appends the conditions of the groups whose expressions are found in a value.
func (d *decider) appendFound(dst []uint32, groups []expressionGroup, value string) []uint32 {
	for _, group := range groups {
		switch {
		case d.err != nil:
			return dst
		case group.any != nil && !d.finds(group.any, value) && !d.budget.Spent():
			continue // no expression of the group is found
		case group.members != nil:
			dst = d.appendFound(dst, group.members, value)
		case d.budget.Spent():
			line := d.conditions[group.condition-1].line
			d.err = fmt.Errorf("line %d: the REGEX takes too many steps on the token of %d bytes that starts %.40q; simplify its look-around", line, len(value), value)
		default:
			dst = append(dst, group.condition)
		}
	}
	return dst
}

// finds reports whether a pattern matches a value. The answer means nothing if the budget is spent afterwards.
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
