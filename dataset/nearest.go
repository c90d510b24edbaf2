package dataset

import (
	"context"

	"github.com/corpuspack/corpuspack/dataset/internal/nearest"
)

// A Neighbor is a document's Index and ID, with the Cosine between its vector and a query.
type Neighbor = nearest.Neighbor

// Vectors are those of a dataset's documents, as they lie beside its shards. They may be shared between goroutines.
type Vectors struct{ files *nearest.Files }

// OpenVectors checks the files of vectors against the manifest. It fails unless every shard has them, from one table.
// A shard that no manifest lists must have as many documents as vectors. To count those of a DocBin, it reads the DocBin.
func (d *Dataset) OpenVectors(ctx context.Context) (*Vectors, error) {
	files, err := nearest.Open(ctx, &d.found)
	if err != nil {
		return nil, err
	}
	return &Vectors{files}, nil
}

// Settings returns those of the job that made the vectors. They are empty if no manifest gives them.
func (v *Vectors) Settings() Settings { return v.files.Settings }

// At returns the vector of document n, counted from 0. If there is no such document, the error is [ErrNotFound].
func (v *Vectors) At(n int64) ([]float32, error) { return v.files.At(n) }

// Indexes returns the numbers of the documents that have an id. If none has, the error is [ErrNotFound].
func (v *Vectors) Indexes(ctx context.Context, id string) ([]int64, error) {
	return v.files.Indexes(ctx, id)
}

// Nearest returns the n documents whose vectors have the highest cosines with a query, and the earlier
// document first in a tie. It reads every vector, on every core. A vector of zeros has the cosine 0.
func (v *Vectors) Nearest(ctx context.Context, query []float32, n int) ([]Neighbor, error) {
	return v.files.Nearest(ctx, query, n)
}
