package tokenizer_test

import (
	"fmt"
	"log"

	"github.com/corpuspack/corpuspack/tokenizer"
)

func Example() {
	rules, err := tokenizer.Load("en")
	if err != nil {
		log.Fatal(err)
	}
	doc, err := tokenizer.New(rules).Tokenize("Don't panic!")
	if err != nil {
		log.Fatal(err)
	}
	for _, token := range doc.Tokens() {
		fmt.Printf("%+v\n", token)
	}
	// Output:
	// {Text:Do Norm:do Space:false}
	// {Text:n't Norm:not Space:true}
	// {Text:panic Norm: Space:false}
	// {Text:! Norm: Space:false}
}
