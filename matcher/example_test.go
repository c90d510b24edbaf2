package matcher_test

import (
	"fmt"
	"log"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/matcher"
	"github.com/corpuspack/corpuspack/tokenizer"
)

func Example() {
	patterns, err := matcher.Parse([]byte(`
{"label": "CITY", "pattern": "New York"}
{"label": "PAPER", "pattern": [{"IS_TITLE": true, "OP": "{2}"}, {"LOWER": {"IN": ["times", "post"]}}]}`))
	if err != nil {
		log.Fatal(err)
	}
	english, _ := tokenizer.Load("en")
	m, err := patterns.Compile(matcher.Options{Rules: english})
	if err != nil {
		log.Fatal(err)
	}
	batch, _ := tokenizer.New(english).TokenizeBatch(document.NewBatch(document.Record{Text: "She reads the New York Times."}))

	for match, err := range m.Matches(batch) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(match.Label, match.Start, match.End)
	}

	labelled, _ := m.SetEntities(batch)
	fmt.Println("York is in a", labelled.Doc(0).Value(document.EntType, 4))
	// Output:
	// CITY 3 5
	// PAPER 3 6
	// York is in a PAPER
}
