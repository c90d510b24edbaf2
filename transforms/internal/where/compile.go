package where

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/expr-lang/expr/ast"
)

// A term is a compiled node.
type term struct {
	source string // for messages
	kind   kind
	value  func(scope) (any, error)
}

// A kind is what a term is known to give before any document is seen.
type kind string

const (
	anyKind    kind = ""
	truthKind  kind = "true or false"
	numberKind kind = "a number"
	textKind   kind = "text"
	listKind   kind = "a list"
)

// constants has Python's and JSON's spellings, which the parser takes for names.
var constants = map[string]any{"True": true, "False": false, "None": nil, "null": nil}

func (e *Expr) compile(node ast.Node) (t term, err error) {
	switch n := node.(type) {
	case *ast.NilNode:
		t = constant(anyKind, nil)
	case *ast.BoolNode:
		t = constant(truthKind, n.Value)
	case *ast.IntegerNode:
		t = constant(numberKind, int64(n.Value))
	case *ast.FloatNode:
		t = constant(numberKind, n.Value)
	case *ast.ConstantNode:
		t = constant(numberKind, n.Value)
	case *ast.StringNode:
		t = constant(textKind, quoted(n.Value))
	case *ast.ArrayNode:
		t, err = e.list(n.Nodes)
	case *ast.IdentifierNode:
		if value, isConstant := constants[n.Value]; isConstant {
			t = constant(anyKind, value)
		} else {
			t, err = e.field(n)
		}
	case *ast.MemberNode, *ast.PointerNode:
		t, err = e.field(n)
	case *ast.ChainNode:
		t, err = e.withDefault(n.Node, &ast.NilNode{})
	case *ast.UnaryNode:
		t, err = e.unary(n)
	case *ast.BinaryNode:
		t, err = e.binary(n)
	case *ast.ConditionalNode:
		t, err = e.choice(n)
	case *ast.BuiltinNode:
		t, err = e.call(n.Name, n.Arguments)
	case *ast.CallNode:
		t, err = e.call(n.Callee.String(), n.Arguments)
	default:
		err = errUnsupported(node)
	}
	t.source = node.String()
	return t, err
}

func errUnsupported(node ast.Node) error {
	return fmt.Errorf("%.100s is not supported; use comparisons, and, or, not, in, ??, contains, startsWith, endsWith, matches and + - * / %%", node)
}

func constant(k kind, value any) term {
	return term{kind: k, value: func(scope) (any, error) { return value, nil }}
}

// typed compiles a node whose values must be of one kind, or convert to it.
func typed[T any](e *Expr, node ast.Node, k kind, convert func(any) (T, bool)) (func(scope) (T, error), error) {
	t, err := e.compile(node)
	if err == nil && t.kind != anyKind && t.kind != k {
		err = fmt.Errorf("%.100s is %s, where %s is needed", t.source, t.kind, k)
	}
	return func(s scope) (converted T, _ error) {
		value, err := t.value(s)
		if err != nil {
			return converted, err
		}
		converted, ok := convert(value)
		if !ok {
			return converted, errNotA(k, t.source, value)
		}
		return converted, nil
	}, err
}

func (e *Expr) condition(node ast.Node) (func(scope) (bool, error), error) {
	return typed(e, node, truthKind, asTruth)
}

func errNotA(k kind, source string, value any) error {
	remedy := "correct the record or the expression"
	if isBlank(value) {
		remedy = "give it a default with ??"
	}
	return fmt.Errorf("%.100s is %s, and not %s; %s", source, describe(value), k, remedy)
}

func (e *Expr) list(nodes []ast.Node) (_ term, err error) {
	items := make([]term, len(nodes))
	for i := 0; i < len(nodes) && err == nil; i++ {
		items[i], err = e.compile(nodes[i])
	}
	return term{kind: listKind, value: func(s scope) (_ any, err error) {
		values := make([]any, len(items))
		for i := 0; i < len(items) && err == nil; i++ {
			values[i], err = items[i].value(s)
		}
		return values, err
	}}, err
}

func (e *Expr) unary(n *ast.UnaryNode) (term, error) {
	if n.Operator == "-" || n.Operator == "+" {
		return e.arithmetic(&ast.BinaryNode{Operator: n.Operator, Left: &ast.IntegerNode{}, Right: n.Node})
	}
	test, err := e.condition(n.Node)
	return term{kind: truthKind, value: func(s scope) (any, error) {
		holds, err := test(s)
		return !holds, err
	}}, err
}

func (e *Expr) choice(n *ast.ConditionalNode) (term, error) {
	test, testErr := e.condition(n.Cond)
	then, thenErr := e.compile(n.Exp1)
	otherwise, otherwiseErr := e.compile(n.Exp2)
	return term{value: func(s scope) (any, error) {
		if holds, err := test(s); err != nil {
			return nil, err
		} else if holds {
			return then.value(s)
		}
		return otherwise.value(s)
	}}, cmp.Or(testErr, thenErr, otherwiseErr)
}

// withDefault compiles the operator ??.
func (e *Expr) withDefault(node, fallbackNode ast.Node) (term, error) {
	t, err := e.compile(node)
	fallback, fallbackErr := e.compile(fallbackNode)
	return term{value: func(s scope) (any, error) {
		value, err := t.value(s)
		if _, isMissing := errors.AsType[*missingError](err); isMissing || err == nil && isBlank(value) {
			return fallback.value(s)
		}
		return value, err
	}}, cmp.Or(err, fallbackErr)
}
