// A program in another module, which only tokenizes.
package main

import (
	"fmt"
	"log"

	"github.com/corpuspack/corpuspack/tokenizer"
)

func main() {
	rules, err := tokenizer.Load("en")
	if err != nil {
		log.Fatal(err)
	}
	doc, err := tokenizer.New(rules).Tokenize("Don't panic!")
	if err != nil {
		log.Fatal(err)
	}
	for _, token := range doc.Tokens() {
		fmt.Print(token.Text, "|")
	}
}
