package fasttext

import (
	"math"
	"slices"
)

// A candidate is a label, or -1, with the logarithm of its score.
type candidate struct {
	label    int32
	logScore float32
}

func exp(x float32) float32 { return float32(math.Exp(float64(x))) }

// logScore is fastText's logarithm, which adds 0.00001 so that it is finite for 0.
func logScore(probability float32) float32 { return float32(math.Log(float64(probability) + 1e-5)) }

// bestLabel returns the likeliest label. A tie goes to the label that it meets last, as in fastText.
func (p *predictor) bestLabel() candidate {
	best := candidate{-1, logScore(0)}
	if p.settings.Loss == hierarchicalSoftmax {
		return p.descend(2*p.settings.Labels-2, 0, best)
	}
	for label := range p.scores {
		p.scores[label] = p.output.dot(label, p.hidden, p.decoded[0])
	}
	if p.settings.Loss == softmax {
		applySoftmax(p.scores)
	} else {
		applySigmoid(p.scores)
	}
	// Probabilities that differ can have the same logarithm, but only if they are close.
	mayTie := slices.Max(p.scores)*0.99 - 1e-6
	for label, probability := range p.scores {
		if probability >= mayTie && logScore(probability) >= best.logScore {
			best = candidate{int32(label), logScore(probability)}
		}
	}
	return best
}

func applySoftmax(scores []float32) {
	highest, sum := slices.Max(scores), float32(0)
	for i, score := range scores {
		scores[i] = exp(score - highest)
		sum += scores[i]
	}
	for i := range scores {
		scores[i] /= sum
	}
}

// applySigmoid rounds each score down to a step, as fastText's table does.
func applySigmoid(scores []float32) {
	const limit, stepsPerUnit = 8, 32
	for i, score := range scores {
		switch {
		case score < -limit:
			scores[i] = 0
		case score > limit:
			scores[i] = 1
		default:
			step := float32(int((score+limit)*stepsPerUnit))/stepsPerUnit - limit
			scores[i] = float32(1 / (1 + float64(exp(-step))))
		}
	}
}

// descend returns the better of best and the labels under a node of the tree.
func (p *predictor) descend(node int32, score float32, best candidate) candidate {
	if score < best.logScore {
		return best
	}
	inner := int(node - p.settings.Labels)
	if inner < 0 {
		return candidate{node, score}
	}
	right := float32(1 / float64(1+exp(-p.output.dot(inner, p.hidden, p.decoded[0]))))
	best = p.descend(p.tree[inner][0], score+logScore(1-right), best)
	return p.descend(p.tree[inner][1], score+logScore(right), best)
}

// newTree returns the children of each inner node of the labels' Huffman tree. The labels, which are
// sorted with the commonest first, are the nodes from 0. The inner nodes follow them, and the root is last.
func newTree(labelCounts []int64) (children [][2]int32) {
	counts := slices.Clone(labelCounts)
	leaf, inner := len(counts)-1, len(counts)
	takeRarest := func() int {
		if leaf >= 0 && (inner == len(counts) || counts[leaf] < counts[inner]) {
			leaf--
			return leaf + 1
		}
		inner++
		return inner - 1
	}
	for range len(labelCounts) - 1 {
		left := takeRarest()
		right := takeRarest()
		children = append(children, [2]int32{int32(left), int32(right)})
		counts = append(counts, counts[left]+counts[right])
	}
	return children
}
