package dedup_test

import (
	"fmt"
	"log"

	"github.com/corpuspack/corpuspack/dedup"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/tokenizer"
)

func ExampleSigner() {
	rules, err := tokenizer.Load("en")
	if err != nil {
		log.Fatal(err)
	}
	signer, err := dedup.NewSigner(dedup.MinHash{})
	if err != nil {
		log.Fatal(err)
	}
	batch := document.NewBatch(
		document.Record{Text: "Shares rose by 3.5% on Monday."},
		document.Record{Text: "SHARES ROSE BY 12% ON MONDAY!"},
	)
	var keys [2][]dedup.Key
	for i, signature := range signer.Signatures(tokenizer.New(rules), batch) {
		keys[i] = signer.AppendKeys(nil, signature)
	}
	fmt.Println(len(keys[0]), keys[0][0] == keys[1][0])
	// Output: 14 true
}
