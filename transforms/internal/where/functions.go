package where

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/corpuspack/corpuspack/internal/match"
	"github.com/corpuspack/corpuspack/vocab"
)

// textFunctions are Python's lower, upper and strip.
var textFunctions = map[string]func(string) string{
	"lower": vocab.Lower,
	"upper": func(text string) string { return cases.Upper(language.Und).String(text) },
	"trim":  func(text string) string { return strings.TrimFunc(text, match.IsSpace) },
}

var argumentCounts = map[string]int{"has": 1, "len": 1, "lower": 1, "upper": 1, "trim": 1, "any": 2, "all": 2, "none": 2}

// call compiles a function. None of them depends on anything but its arguments, as the clock would.
func (e *Expr) call(name string, arguments []ast.Node) (term, error) {
	if count, isKnown := argumentCounts[name]; !isKnown {
		return term{}, fmt.Errorf("there is no function %.100s; use has, len, lower, upper, trim, any, all or none", name)
	} else if len(arguments) != count {
		return term{}, fmt.Errorf("%s is given %d arguments, and takes %d", name, len(arguments), count)
	}
	switch name {
	case "has":
		if name, isText := arguments[0].(*ast.StringNode); isText {
			return term{}, fmt.Errorf("has is given the text %.100s, and not a field; leave out the quotes, or write has(doc.meta[%.100[1]s])", name)
		}
		orNil := &ast.BinaryNode{Operator: "??", Left: arguments[0], Right: &ast.NilNode{}}
		return e.binary(&ast.BinaryNode{Operator: "!=", Left: orNil, Right: &ast.NilNode{}})
	case "len":
		return e.length(arguments[0])
	case "any", "all", "none":
		return e.quantifier(name, arguments[0], arguments[1].(*ast.PredicateNode).Node)
	default:
		change := textFunctions[name]
		return unaryCall(e, arguments[0], textKind, asText, textKind, func(text string) any { return change(text) })
	}
}

func unaryCall[T any](e *Expr, node ast.Node, takes kind, convert func(any) (T, bool), gives kind, apply func(T) any) (term, error) {
	argument, err := typed(e, node, takes, convert)
	return term{kind: gives, value: func(s scope) (any, error) {
		value, err := argument(s)
		if err != nil {
			return nil, err
		}
		return apply(value), nil
	}}, err
}

func (e *Expr) length(node ast.Node) (term, error) {
	t, err := e.compile(node)
	return term{kind: numberKind, value: func(s scope) (any, error) {
		value, err := t.value(s)
		if text, isText := asText(value); isText {
			return int64(utf8.RuneCountInString(text)), err
		} else if list, isList := asList(value); isList {
			return int64(len(list)), err
		}
		return nil, cmp.Or(err, errNotA(textKind+" or "+listKind, t.source, value))
	}}, err
}

// quantifier compiles any, all or none. It stops at the first item that decides the result: for all, one that fails the
// test, and otherwise one that passes.
func (e *Expr) quantifier(name string, listNode, testNode ast.Node) (term, error) {
	items, listErr := typed(e, listNode, listKind, asList)
	test, testErr := e.condition(testNode)
	decisive, ifFound := name != "all", name == "any"
	return term{kind: truthKind, value: func(s scope) (any, error) {
		list, err := items(s)
		if s.known == nil {
			s.known = map[string]result{}
		}
		for _, s.item = range list {
			if holds, err := test(s); err != nil || holds == decisive {
				return ifFound, err
			}
		}
		return !ifFound, err
	}}, cmp.Or(listErr, testErr)
}
