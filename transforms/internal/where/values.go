package where

import (
	"fmt"
	"strings"

	"github.com/corpuspack/corpuspack/internal/escape"
)

// A value is nil, a bool, a number (int64, *big.Int or float64), a string, a quoted, a []any or an object.
// A string is from the input, where it may be a cell of CSV, so it can stand for the number or the truth value that it spells.

// A quoted is text that the expression has in quotes. It stands for nothing else.
type quoted string

func asText(value any) (string, bool) {
	if literal, isQuoted := value.(quoted); isQuoted {
		return string(literal), true
	}
	text, isText := value.(string)
	return text, isText
}

func asList(value any) ([]any, bool) {
	list, isList := value.([]any)
	return list, isList
}

func asTruth(value any) (truth, ok bool) {
	if text, isText := value.(string); isText {
		text = strings.TrimSpace(text)
		truth = strings.EqualFold(text, "true")
		return truth, truth || strings.EqualFold(text, "false")
	}
	truth, ok = value.(bool)
	return truth, ok
}

// isBlank reports whether a value is null or an empty cell.
func isBlank(value any) bool { return value == nil || value == "" }

// isNothing is [isBlank], or the expression's own "".
func isNothing(value any) bool { return isBlank(value) || value == quoted("") }

// equal compares two values. ok is false if they cannot be compared, as a word and a number cannot. A blank can be
// compared with any value.
func equal(a, b any) (same, ok bool) {
	textA, isTextA := asText(a)
	textB, isTextB := asText(b)
	_, isTruthA := a.(bool)
	_, isTruthB := b.(bool)
	switch {
	case isTextA && isTextB && (textA == textB || looksLikeCode(textA) || looksLikeCode(textB)):
		return textA == textB, true
	case isNothing(a) || isNothing(b):
		return isNothing(a) && isNothing(b), true
	case isTruthA || isTruthB:
		truthA, okA := asTruth(a)
		truthB, okB := asTruth(b)
		return truthA == truthB, okA && okB
	}
	sign, ok := order(a, b)
	return ok && sign == 0, ok || isTextA && isTextB
}

// looksLikeCode reports whether text that may spell a number is more likely an id or a hash, as 007 and 0e12 are.
func looksLikeCode(text string) bool {
	hasLeadingZero := len(text) > 1 && text[0] == '0' && text[1] != '.'
	return hasLeadingZero || len(text) > maxDigits || strings.ContainsAny(text, "eE")
}

// order compares two numbers, or else two texts, by code points. An empty cell has no order, since it is what CSV has for null.
func order(a, b any) (sign int, ok bool) {
	if isBlank(a) || isBlank(b) {
		return 0, false
	}
	numberA, isNumberA := asNumber(a)
	numberB, isNumberB := asNumber(b)
	if isNumberA && isNumberB {
		return compareNumbers(numberA, numberB), true
	}
	textA, isTextA := asText(a)
	textB, isTextB := asText(b)
	if isTextA && isTextB {
		// If one field spells a number and the other does not, the other is more likely a missing value than text to be sorted.
		_, isQuotedA := a.(quoted)
		_, isQuotedB := b.(quoted)
		return strings.Compare(textA, textB), isQuotedA || isQuotedB || isNumberA == isNumberB
	}
	return 0, false
}

// isIn is the operator in, on a list, an object or a text. For a list, ok is false if no item can be compared with the
// value. Items that are null or "" do not count for that, since they can be compared with anything.
func isIn(value, container any) (found, ok bool) {
	if list, isList := asList(container); isList {
		allNothing := true
		for _, item := range list {
			same, isComparable := equal(value, item)
			if same && isComparable {
				return true, true
			}
			if !isNothing(item) {
				allNothing, ok = false, ok || isComparable
			}
		}
		return false, ok || allNothing
	}
	part, isText := asText(value)
	if members, isObject := container.(object); isObject {
		_, found = members.member(part)
		return found, isText
	}
	text, isInText := asText(container)
	return strings.Contains(text, part), isText && isInText
}

// describe gives a value for a message.
func describe(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case string, quoted:
		text, _ := asText(value)
		return "the text " + escape.Quote(text, 40)
	case []any:
		return "a list"
	case object:
		return "an object"
	default:
		return fmt.Sprintf("%.40s", fmt.Sprint(value))
	}
}
