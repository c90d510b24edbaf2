package vectors_test

import (
	"fmt"
	"log"

	"github.com/corpuspack/corpuspack/vectors"
)

func ExampleTable_SimilarTo() {
	table, err := vectors.New([]string{"river", "stream", "bread"}, [][]float32{{4, 3}, {3, 4}, {-1, 0}})
	if err != nil {
		log.Fatal(err)
	}
	neighbors, err := table.SimilarTo("river", 2)
	if err != nil {
		log.Fatal(err)
	}
	for _, n := range neighbors {
		fmt.Printf("%s %.2f\n", n.Key.Text, n.Score)
	}
	// Output:
	// stream 0.96
	// bread -0.80
}
