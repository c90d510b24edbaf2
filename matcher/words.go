package matcher

import "slices"

// A word that many token patterns test is most often one that the text has often too, such as "the".
// It is cheaper to treat it as a flag is treated than to follow each of its patterns whenever it comes.
const leastCommonUses, maxCommonWords = 5, 40

// countUses returns, by condition, how many steps need it.
func countUses(p *Patterns) []int {
	uses := make([]int, len(p.conditions)+1)
	for _, one := range p.list {
		for _, s := range one.steps {
			for _, needed := range s.terms {
				uses[needed.condition()]++
			}
		}
	}
	return uses
}

// markCommon marks the conditions on words that have the most uses.
func markCommon(conditions []condition, uses []int) {
	var common []int
	for i, c := range conditions {
		if c.field.isWord() && uses[i+1] >= leastCommonUses {
			common = append(common, i)
		}
	}
	slices.SortStableFunc(common, func(a, b int) int { return uses[b+1] - uses[a+1] })
	for _, i := range common[:min(len(common), maxCommonWords)] {
		conditions[i].isCommon = true
	}
}

// isRareWord reports whether few tokens are likely to meet the condition.
func (c *condition) isRareWord() bool { return c.field.isWord() && !c.isCommon }

// wordOf returns a condition on a word that a test needs, a rare one if it has any, or else 0.
func wordOf(t test, conditions []condition) (word uint32) {
	for _, needed := range t.terms {
		c := &conditions[needed.condition()-1]
		mustHold := needed > 0 && !t.negated
		if mustHold && c.field.isWord() && (word == 0 || c.isRareWord()) {
			word = needed.condition()
		}
	}
	return word
}
