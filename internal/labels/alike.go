package labels

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Alike returns the first group of labels that differ only as slips of typing do, such as pos, Pos and "pos.", the commonest first.
// Signs that can carry meaning, as in C++ and -1, count as a difference.
func Alike(counts map[string]int64) []string {
	sorted, groups := ByCount(counts), map[string][]string{}
	for _, label := range sorted {
		key := normalize(label)
		groups[key] = append(groups[key], label)
	}
	for _, label := range sorted {
		if group := groups[normalize(label)]; len(group) > 1 {
			return group
		}
	}
	return nil
}

// normalize gives the same text for labels that differ only in case, punctuation or a final ".0".
func normalize(label string) string {
	if number, err := strconv.ParseFloat(label, 64); err == nil && strings.HasSuffix(label, ".0") {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	label = strings.Trim(strings.TrimRight(strings.ToLower(label), ".,;:"), `"'`)
	if len(label) < 3 || !strings.ContainsFunc(label, unicode.IsLetter) {
		return label
	}
	last := len(label) - 1
	return label[:1] + strings.NewReplacer("_", "", "-", "", " ", "").Replace(label[1:last]) + label[last:]
}

// Joined returns a label that seems to be several, and what separates them. Since a comma or a
// semicolon may well be part of a name, those count only if a part is also a label by itself.
func Joined(counts map[string]int64) (label, separator string) {
	isLabel := func(part string) bool { return counts[strings.TrimSpace(part)] > 0 }
	for _, label := range ByCount(counts) {
		for _, separator := range []string{"#", "|", ";", ","} {
			parts := strings.Split(label, separator)
			isRareInNames := separator == "#" || separator == "|"
			if len(parts) > 1 && !slices.Contains(parts, "") && (isRareInNames || slices.ContainsFunc(parts, isLabel)) {
				return label, separator
			}
		}
	}
	return "", ""
}
