// Package where compiles the expression of --where, and tries it on documents. docs/cleaning.md describes the language.
//
// The grammar and the parser are those of expr-lang/expr. Its virtual machine is not used, because its values would give
// wrong answers in silence: there the cell "2020" of a CSV file is not 2020, integers wrap, and a missing field is nil.
// Each node of the tree becomes a function instead, and any node that is not listed here is refused.
package where

import (
	"errors"
	"math/big"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/lexer"

	"github.com/corpuspack/corpuspack/document"
)

// An Expr is a compiled condition. It may be shared between goroutines.
type Expr struct {
	// NeedsTokens means that it names doc.tokens.
	NeedsTokens bool
	// Fields are the top-level fields of the metadata that it names, in order.
	Fields []string

	test func(scope) (bool, error)
}

// A scope is what the names of an expression stand for.
type scope struct {
	doc  document.Doc
	item any // of the list that any, all or none is going through
	// known has the values of the terms that have been looked up, once a list is being gone through.
	// Otherwise each of its items would have the whole record decoded again.
	known map[string]result
}

type result struct {
	value any
	err   error
}

// Compile compiles a condition. An error gives the cause and the remedy.
func Compile(source string) (*Expr, error) {
	root, err := parse(source)
	if err != nil {
		return nil, err
	}
	e := &Expr{}
	if e.test, err = e.condition(root); err != nil {
		return nil, err
	}
	slices.Sort(e.Fields)
	e.Fields = slices.Compact(e.Fields)
	return e, nil
}

// Keeps reports whether the condition holds. An error means that the document's record is bad.
func (e *Expr) Keeps(doc document.Doc) (bool, error) { return e.test(scope{doc: doc}) }

func parse(source string) (ast.Node, error) {
	tokens, _ := lexer.Lex(file.NewSource(source)) // the parser reports any fault
	if err := findMistake([]rune(source), tokens); err != nil {
		return nil, err
	}
	masked, integers := maskBigIntegers(source, tokens)
	tree, err := parser.Parse(masked)
	if fault, found := errors.AsType[*file.Error](err); found {
		remedy := `write a condition such as year >= 2020 and lang == "en"`
		if strings.Contains(fault.Message, `Operator("=")`) {
			remedy = "compare with =="
		} else if strings.Contains(fault.Message, "(??)") {
			fault.Message, remedy = "?? is mixed with another operator", "put it in parentheses, as in (year ?? 0) > 2020"
		} else if strings.Contains(fault.Message, "invalid char escape") {
			remedy = "put text that has backslashes in backquotes, as in `\\d+`"
		}
		return nil, errAt(fault.From, fault.Message, remedy)
	} else if err != nil {
		return nil, err
	}
	ast.Walk(&tree.Node, integers)
	return tree.Node, nil
}

// bigIntegers are the literals that the parser cannot hold, by their offsets in characters.
type bigIntegers map[int]*big.Int

// maskBigIntegers turns each such literal into a name of the same length, for [bigIntegers.Visit] to replace.
func maskBigIntegers(source string, tokens []lexer.Token) (string, bigIntegers) {
	masked, integers := []rune(source), bigIntegers{}
	for _, token := range tokens {
		n, isInteger := new(big.Int).SetString(strings.ReplaceAll(token.Value, "_", ""), 10)
		if token.Kind == lexer.Number && isInteger && !n.IsInt64() {
			masked[token.From], integers[token.From] = '_', n
		}
	}
	return string(masked), integers
}

func (b bigIntegers) Visit(node *ast.Node) {
	if name, isName := (*node).(*ast.IdentifierNode); isName && b[name.Location().From] != nil {
		ast.Patch(node, &ast.ConstantNode{Value: b[name.Location().From]})
	}
}
