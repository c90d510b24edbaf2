package where

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/expr-lang/expr/parser/lexer"
)

// This file refuses expressions that mean one thing in Python or SQL and another to the parser.
// It works on tokens, since the syntax tree does not show these mistakes.

var (
	unquotedDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d\b`)
	blockComment = regexp.MustCompile(`(?s)/\*.*?\*/`)
)

// findMistake returns an error for the first such mistake among the tokens of a source.
func findMistake(source []rune, tokens []lexer.Token) error {
	end := 0 // of the token before
	for i, token := range tokens {
		start := max(end, min(token.From, len(source)))
		if token.Kind == lexer.EOF {
			start = len(source)
		}
		gap, ahead := string(source[end:start]), string(source[start:min(start+len("2021-03-04."), len(source))])
		switch {
		case strings.Contains(blockComment.ReplaceAllString(gap, ""), "//"):
			at := end + strings.IndexByte(gap, '/')
			return errAt(at, "// would make a comment of the rest of the line", "divide with /, or write a comment as /* this */")
		case token.Kind == lexer.Number && unquotedDate.MatchString(ahead):
			return errAt(start, unquotedDate.FindString(ahead)+" would be a subtraction", "put a date in quotes")
		case token.Is(lexer.Operator, "in") && isTuple(tokens[i+1:]):
			return errAt(start, "parentheses do not make a list", `use brackets, as in lang in ["de", "fr"]`)
		}
		end = max(start, min(token.To, len(source)))
	}
	return nil
}

// isTuple reports whether tokens start as ("de") or ("de", "fr") do. The first of those would be searched as text.
func isTuple(tokens []lexer.Token) bool {
	if len(tokens) < 3 || !tokens[0].Is(lexer.Bracket, "(") {
		return false
	}
	isLiteral := tokens[1].Kind == lexer.String || tokens[1].Kind == lexer.Number
	return isLiteral && (tokens[2].Is(lexer.Bracket, ")") || tokens[2].Is(lexer.Operator, ","))
}

func errAt(offset int, cause, remedy string) error {
	return fmt.Errorf("at character %d: %s; %s", offset+1, cause, remedy)
}
