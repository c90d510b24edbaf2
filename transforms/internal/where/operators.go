package where

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// orderings has, for each operator, whether it holds when the left side is less, equal and greater.
var orderings = map[string][3]bool{"<": {true, false, false}, "<=": {true, true, false}, ">": {false, false, true}, ">=": {false, true, true}}

var textTests = map[string]func(text, part string) bool{"contains": strings.Contains, "startsWith": strings.HasPrefix, "endsWith": strings.HasSuffix}

func (e *Expr) binary(n *ast.BinaryNode) (term, error) {
	switch n.Operator {
	case "and", "&&":
		return e.logic(n, false)
	case "or", "||":
		return e.logic(n, true)
	case "??":
		return e.withDefault(n.Left, n.Right)
	case "+", "-", "*", "/", "%":
		return e.arithmetic(n)
	}
	// Here not binds more tightly than in Python, so the tree would mean something other than what was meant.
	if left, isUnary := n.Left.(*ast.UnaryNode); isUnary && left.Operator == "not" {
		return term{}, fmt.Errorf("not applies only to %.100s; put the whole comparison after it in parentheses", left.Node)
	}
	// SQL puts the names of columns in double quotes.
	if left, isText := n.Left.(*ast.StringNode); isText && isConstant(n.Right) {
		return term{}, fmt.Errorf("%.200s is the same for every document; name a field without quotes, or as doc.meta[%.100s]", n, left)
	}
	switch n.Operator {
	case "==", "!=":
		return e.comparison(n, func(a, b any) (bool, bool) {
			same, ok := equal(a, b)
			return same == (n.Operator == "=="), ok
		})
	case "<", "<=", ">", ">=":
		holds := orderings[n.Operator]
		return e.comparison(n, func(a, b any) (bool, bool) {
			sign, ok := order(a, b)
			return holds[sign+1], ok
		})
	case "in":
		return e.comparison(n, isIn)
	case "contains", "startsWith", "endsWith":
		return e.textTest(n)
	case "matches":
		return e.match(n)
	default:
		return term{}, errUnsupported(n)
	}
}

// isConstant reports whether a node is a literal, or a list of those.
func isConstant(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.NilNode:
		return true
	case *ast.IdentifierNode:
		_, isNamed := constants[n.Value]
		return isNamed
	case *ast.ArrayNode:
		return !slices.ContainsFunc(n.Nodes, func(item ast.Node) bool { return !isConstant(item) })
	default:
		return false
	}
}

// logic compiles and, for which decisive is false, and or, for which it is true. The right side is not evaluated if the
// left has that value.
func (e *Expr) logic(n *ast.BinaryNode, decisive bool) (term, error) {
	left, leftErr := e.condition(n.Left)
	right, rightErr := e.condition(n.Right)
	return term{kind: truthKind, value: func(s scope) (any, error) {
		if holds, err := left(s); err != nil || holds == decisive {
			return holds, err
		}
		return right(s)
	}}, cmp.Or(leftErr, rightErr)
}

// both evaluates the two sides of an operator, and combines them.
func both[T any](k kind, left, right func(scope) (T, error), combine func(a, b T) (any, error)) term {
	return term{kind: k, value: func(s scope) (any, error) {
		a, err := left(s)
		if err != nil {
			return nil, err
		}
		b, err := right(s)
		if err != nil {
			return nil, err
		}
		return combine(a, b)
	}}
}

func (e *Expr) comparison(n *ast.BinaryNode, test func(a, b any) (holds, ok bool)) (term, error) {
	left, leftErr := e.compile(n.Left)
	right, rightErr := e.compile(n.Right)
	return both(truthKind, left.value, right.value, func(a, b any) (any, error) {
		holds, ok := test(a, b)
		if ok {
			return holds, nil
		}
		remedy := "correct the record or the expression"
		if isBlank(a) || isBlank(b) {
			remedy = "give the field a default with ??"
		}
		return nil, fmt.Errorf("%.200s cannot compare %s with %s; %s", n, describe(a), describe(b), remedy)
	}), cmp.Or(leftErr, rightErr)
}

func (e *Expr) arithmetic(n *ast.BinaryNode) (term, error) {
	left, leftErr := typed(e, n.Left, numberKind, asNumber)
	right, rightErr := typed(e, n.Right, numberKind, asNumber)
	return both(numberKind, left, right, func(a, b any) (any, error) {
		result, ok := calculate(n.Operator, a, b)
		if !ok {
			return nil, fmt.Errorf("%.200s has no value for %s and %s; test for that case first", n, describe(a), describe(b))
		}
		return result, nil
	}), cmp.Or(leftErr, rightErr)
}

func (e *Expr) textTest(n *ast.BinaryNode) (term, error) {
	left, leftErr := typed(e, n.Left, textKind, asText)
	right, rightErr := typed(e, n.Right, textKind, asText)
	test := textTests[n.Operator]
	return both(truthKind, left, right, func(text, part string) (any, error) { return test(text, part), nil }), cmp.Or(leftErr, rightErr)
}

func (e *Expr) match(n *ast.BinaryNode) (term, error) {
	literal, isLiteral := n.Right.(*ast.StringNode)
	if !isLiteral {
		return term{}, fmt.Errorf("%.100s is not a pattern; put one in quotes after matches", n.Right)
	} else if strings.Contains(literal.Value, "\b") {
		return term{}, fmt.Errorf("in quotes, the \\b of %.100s is a backspace; put the pattern in backquotes", literal)
	}
	pattern, err := regexp.Compile(literal.Value)
	if err != nil {
		return term{}, fmt.Errorf("%w; write the pattern in the syntax of RE2", err)
	}
	return unaryCall(e, n.Left, textKind, asText, truthKind, func(text string) any { return pattern.MatchString(text) })
}
