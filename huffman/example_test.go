package huffman_test

import (
	"fmt"
	"log"

	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/tokenizer"
)

// A packer from frequencies of your own. Words that they lack are spelled.
func Example() {
	counts := huffman.NewCounts()
	for word, count := range map[string]uint32{"to": 900, "be": 400, "or": 300, "not": 200} {
		counts.AddWord(word, true, count)
	}
	packer, err := huffman.NewPacker(counts.Codebook())
	if err != nil {
		log.Fatal(err)
	}
	rules, err := tokenizer.Load("en")
	if err != nil {
		log.Fatal(err)
	}
	doc, err := tokenizer.New(rules).Tokenize("to be or not to be 🦉")
	if err != nil {
		log.Fatal(err)
	}

	record, err := packer.Pack(nil, doc)
	if err != nil {
		log.Fatal(err)
	}
	unpacked, err := packer.Unpack(record)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(record) < len(doc.Text()), unpacked.Len(), unpacked.Text())
	// Output: true 7 to be or not to be 🦉
}
