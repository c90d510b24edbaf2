package report

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/internal/wordcount"
)

const (
	commonestWords = 25
	growthSteps    = 100
	ranksPerDecade = 20
)

// words describes the vocabulary.
type words struct {
	Types, Singletons int64
	Commonest         []wordRow
	Ranks, Growth     chart
	// RankRows are at the powers of ten, and GrowthRows at a few shares of the tokens.
	RankRows   []rankRow
	GrowthRows []point
}

type wordRow struct {
	bar
	Documents int64
}

// A rankRow has the count of the word of a rank, and the tokens of all words up to it.
type rankRow struct{ Rank, Count, Covered int64 }

func describeWords(ctx context.Context, s *survey) (w words, _ error) {
	commonest := best[wordcount.Word]{most: commonestWords, order: wordcount.ByRank}
	typesByCount := map[int64]int64{} // n tokens have under √(2n) counts
	tokens := s.tokens.total()
	steps := min(growthSteps, tokens)
	newTypes := make([]int64, steps)
	for word, err := range s.counter.Words(ctx) {
		if err != nil {
			return w, err
		}
		w.Types++
		commonest.add(word)
		typesByCount[word.Tokens]++
		newTypes[s.tokens.number(word.First)*steps/tokens]++
	}
	if w.Types == 0 {
		return w, nil
	}
	w.Singletons = typesByCount[1]
	for _, word := range commonest.items {
		row := wordRow{countBar(word.Text, word.Tokens, tokens), word.Documents}
		row.Percent = percentOf(word.Tokens, commonest.items[0].Tokens)
		w.Commonest = append(w.Commonest, row)
	}
	w.describeRanks(typesByCount)
	w.describeGrowth(newTypes, tokens)
	return w, nil
}

// describeRanks takes the number of word types that have each count.
func (w *words) describeRanks(typesByCount map[int64]int64) {
	var points []point
	var ranked, covered int64 // by the words of higher counts
	ranks := spacedRanks(w.Types)
	for _, count := range slices.Backward(slices.Sorted(maps.Keys(typesByCount))) {
		types := typesByCount[count]
		for ; len(ranks) > 0 && ranks[0] <= ranked+types; ranks = ranks[1:] {
			rank := ranks[0]
			points = append(points, point{rank, count})
			if rank == w.Types || isPowerOfTen(rank) {
				w.RankRows = append(w.RankRows, rankRow{rank, count, covered + (rank-ranked)*count})
			}
		}
		ranked += types
		covered += types * count
	}
	w.Ranks = newChart(logScale, points, "rank", "count", func(p point) string {
		return "Rank " + figure.Number(p.X) + ": " + figure.Count(p.Y, "time")
	})
}

// spacedRanks are even on a logarithmic axis. They include the powers of ten, and the last.
func spacedRanks(last int64) (ranks []int64) {
	for step := 0.0; len(ranks) == 0 || ranks[len(ranks)-1] < last; step++ {
		ranks = append(ranks, min(int64(math.Round(math.Pow(10, step/ranksPerDecade))), last))
	}
	return slices.Compact(ranks)
}

func isPowerOfTen(n int64) bool {
	for n%10 == 0 {
		n /= 10
	}
	return n == 1
}

// describeGrowth takes the number of words that are new in each equal step through the tokens.
func (w *words) describeGrowth(newTypes []int64, tokens int64) {
	points, steps := []point{{}}, int64(len(newTypes))
	for step := range steps {
		read := ((step+1)*tokens + steps - 1) / steps
		points = append(points, point{read, points[step].Y + newTypes[step]})
	}
	for _, percent := range []int64{1, 10, 25, 50, 75, 100} {
		w.GrowthRows = append(w.GrowthRows, points[max(percent*steps/100, 1)])
	}
	w.GrowthRows = slices.Compact(w.GrowthRows)
	w.Growth = newChart(linearScale, points, "tokens read", "word types", func(p point) string {
		return figure.Count(p.Y, "word type") + " in " + figure.Count(p.X, "token")
	})
}
