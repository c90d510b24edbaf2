package where

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
)

// field compiles a name, or #, with the names and numbers that follow it after dots or in brackets.
func (e *Expr) field(node ast.Node) (term, error) {
	source := node.String()
	root, path, err := splitPath(node)
	if err != nil {
		return term{}, err
	}
	if pointer, isPointer := root.(*ast.PointerNode); isPointer && pointer.Name == "" {
		return lookingUp(source, path, func(s scope) any { return s.item }), nil
	}
	name, isName := root.(*ast.IdentifierNode)
	switch {
	case !isName:
		return term{}, errUnsupported(node)
	case name.Value != "doc":
		path = slices.Insert(path, 0, name.Value)
	case len(path) > 1 && path[0] == "meta":
		path = path[1:]
	default:
		t, err := e.property(source, path)
		return remembered(source, t), err
	}
	e.Fields = append(e.Fields, path[0])
	return remembered(source, lookingUp(source, path, func(s scope) any { return object(s.doc.Meta()) })), nil
}

// remembered wraps a term that depends only on the document, so that any, all and none evaluate it once and not for each
// item.
func remembered(source string, t term) term {
	return term{kind: t.kind, value: func(s scope) (any, error) {
		r, isKnown := s.known[source]
		if !isKnown {
			if r.value, r.err = t.value(s); s.known != nil {
				s.known[source] = r
			}
		}
		return r.value, r.err
	}}
}

func splitPath(node ast.Node) (root ast.Node, path []string, _ error) {
	member, isMember := node.(*ast.MemberNode)
	if !isMember {
		return node, nil, nil
	}
	root, path, err := splitPath(member.Node)
	switch key := member.Property.(type) {
	case *ast.StringNode:
		return root, append(path, key.Value), err
	case *ast.IntegerNode:
		return root, append(path, strconv.Itoa(key.Value)), err
	default:
		return nil, nil, fmt.Errorf("%.100s is not a key; put a name in quotes or a number from 0 in the brackets", key)
	}
}

func (e *Expr) property(source string, path []string) (term, error) {
	switch strings.Join(path, ".") {
	case "id":
		return term{kind: anyKind, value: func(s scope) (any, error) { return s.doc.ID(), nil }}, nil // it may spell a number
	case "text":
		return term{kind: textKind, value: func(s scope) (any, error) { return s.doc.Text(), nil }}, nil
	case "chars":
		return term{kind: numberKind, value: func(s scope) (any, error) { return int64(utf8.RuneCountInString(s.doc.Text())), nil }}, nil
	case "tokens":
		e.NeedsTokens = true
		return term{kind: numberKind, value: func(s scope) (any, error) { return int64(s.doc.Len()), nil }}, nil
	default:
		return term{}, fmt.Errorf(`%.100s is not known; use doc.id, doc.text, doc.chars, doc.tokens, or doc.meta["NAME"] for a field of any name`, source)
	}
}

func lookingUp(source string, path []string, start func(scope) any) term {
	return term{value: func(s scope) (any, error) {
		value, found := lookUp(start(s), path)
		if !found {
			return nil, &missingError{source, object(s.doc.Meta())}
		}
		return value, nil
	}}
}

// lookUp follows a path into a value. As in --text-key, a dot reaches into an object, or stands for itself.
func lookUp(value any, path []string) (_ any, found bool) {
	if len(path) == 0 {
		return value, true
	}
	switch parent := value.(type) {
	case []any:
		if i, err := strconv.Atoi(path[0]); err == nil && 0 <= i && i < len(parent) {
			return lookUp(parent[i], path[1:])
		}
	case object:
		for end := 1; end <= len(path); end++ {
			if child, found := parent.member(strings.Join(path[:end], ".")); found {
				if value, found := lookUp(child, path[end:]); found {
					return value, true
				}
			}
		}
	}
	return nil, false
}

// A missingError is for a field that a record lacks. Its message is made only if no default takes its place.
type missingError struct {
	source string
	meta   object
}

func (m *missingError) Error() string {
	const most = 20
	var names []string
	for name := range m.meta.members() {
		if len(names) == most {
			names = append(names, "and more")
			break
		}
		names = append(names, fmt.Sprintf("%.60q", name))
	}
	has := "no metadata"
	if len(names) > 0 {
		has = strings.Join(names, ", ")
	}
	remedy := fmt.Sprintf("give it a default, as in (%.100s ?? 0) or (%.100[1]s ?? \"\"), or if it is meant as text, put it in quotes", m.source)
	if m.source == "id" || m.source == "text" {
		remedy = "write doc." + m.source
	}
	return fmt.Sprintf("there is no field %.100s; the record has %s; %s", m.source, has, remedy)
}
