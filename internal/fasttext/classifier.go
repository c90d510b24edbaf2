// Package fasttext predicts with fastText's classifiers, dense (.bin) and quantized (.ftz).
//
// A text's features are its words, their character n-grams and its word n-grams. Each has a row in the input matrix.
// The mean of those rows is the hidden vector, which the output matrix and the model's loss turn into scores.
//
// The rows are added in fastText's order, in float32, and no product is fused with a sum. Any other way would round
// differently, which shows in long texts, and in the losses whose sigmoid is a table of steps.
//
//	model     = magic version[4] settings pruned[8] entry* (bucket[4] row[4])* matrix matrix
//	entry     = text 0 count[8] isLabel[1]
//	matrix    = 0 rows[8] width[8] float32*
//	          | 1 hasNorms[1] rows[8] width[8] size[4] code[size] quantizer (normCode[rows] quantizer)?
//	quantizer = width[4] parts[4] partWidth[4] lastWidth[4] float32[256*width]
//
// All is little-endian. pruned counts the pairs, or is -1 if every bucket has its row.
package fasttext

import (
	"strings"
	"sync"
)

// labelPrefix marks a word as a label. Training can choose another, but a model does not record it.
const labelPrefix = "__label__"

// A Classifier may be shared between goroutines.
type Classifier struct {
	settings      Settings
	dictionary    dictionary
	input, output matrix
	tree          [][2]int32 // for hierarchical softmax
	predictors    sync.Pool
}

// A Prediction is the likeliest label, without its prefix __label__.
type Prediction struct {
	Label string
	// Score is fastText's: the probability plus 0.00001, so it can be just over 1.
	Score float32
}

// Predict treats the text as one line. It is not ok if the model has no row for any part of the text, or no likely label.
func (c *Classifier) Predict(text string) (_ Prediction, ok bool) {
	p, _ := c.predictors.Get().(*predictor)
	if p == nil {
		p = newPredictor(c)
	}
	defer c.predictors.Put(p)
	if !p.embed(text) {
		return Prediction{}, false
	}
	best := p.bestLabel()
	if best.label < 0 {
		return Prediction{}, false
	}
	return Prediction{strings.TrimPrefix(c.dictionary.labels[best.label], labelPrefix), exp(best.logScore)}, true
}
