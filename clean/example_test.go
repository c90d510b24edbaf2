package clean_test

import (
	"fmt"
	"log"

	"github.com/corpuspack/corpuspack/clean"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/tokenizer"
)

func Example() {
	rules, err := tokenizer.Load("en")
	if err != nil {
		log.Fatal(err)
	}
	config := clean.DefaultConfig()
	config.C4.MinNumSentences = 2
	chain, err := clean.NewChain([]string{"c4", "fineweb"}, config)
	if err != nil {
		log.Fatal(err)
	}
	batch := document.NewBatch(
		document.Record{Text: "Home | About\nThe river rises in the hills.[1] It reaches the sea at last."},
		document.Record{Text: "Lorem ipsum dolor sit amet."},
	)
	judgement := chain.Judge(tokenizer.New(rules), batch)
	fmt.Println(judgement.Verdict(0).Text)
	fmt.Println(judgement.Verdict(1).Filter, judgement.Verdict(1).Reason)
	// Output:
	// The river rises in the hills. It reaches the sea at last.
	// c4 lorem_ipsum
}
