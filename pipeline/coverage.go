package pipeline

import (
	"context"
	"fmt"
	"strings"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/escape"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/vectors"
)

const (
	// A fitting table knows over four tokens in five, even with white space among them.
	lowCoverage = 0.5
	// In ordinary prose, about a tenth of the tokens have a capital.
	notableShare = 0.05
	smallTable   = 5000
)

// coverageWarnings names the likely cause where many tokens have no vector.
func (r *run) coverageWarnings(ctx context.Context, info *dataset.VectorInfo) []string {
	if r.Vectors.Path == "" || info == nil || info.Coverage == nil || info.Coverage.Tokens == 0 {
		return nil
	}
	table, err := r.job.Vectors(ctx, r.Vectors)
	if err != nil {
		return nil // the job has used it, so it is loaded
	}
	c := info.Coverage
	known := float64(c.KnownTokens) / float64(c.Tokens)
	inLower := float64(c.KnownInLower) / float64(c.Tokens)
	var cause string
	switch {
	case inLower >= notableShare && (known+inLower >= lowCoverage || inLower > known):
		cause = fmt.Sprintf("many are there only in lower case, so pass --vectors-fallback lower, which would make that %s", figure.Share(c.KnownTokens+c.KnownInLower, c.Tokens))
	case known >= lowCoverage || info.Subwords && !info.TokenRows:
		return nil
	case info.Rows == r.Vectors.MaxRows:
		cause = fmt.Sprintf("--max-rows keeps only %s, so raise it", figure.Count(info.Rows, "row"))
	case table.Origin().NotUTF8.Count > table.Len()/10:
		cause = "many of its keys are not UTF-8, so convert it, for example with iconv"
	case table.Len() < smallTable:
		cause = fmt.Sprintf("it has only %s keys, such as %s, so use a larger table for this language", figure.Number(table.Len()), someKeys(table))
	default:
		cause = fmt.Sprintf("its keys, such as %s, seem to be in another language or to have tags on them", someKeys(table))
	}
	return []string{fmt.Sprintf("%s has rows for only %s of the tokens; %s", r.Vectors.Path, figure.Share(c.KnownTokens, c.Tokens), cause)}
}

// someKeys passes over the very first, which are mostly punctuation.
func someKeys(table *vectors.Table) string {
	const shown = 3
	var keys []string
	skip := min(table.Len()/2, 100)
	for key := range table.All() {
		skip--
		if skip < 0 {
			keys = append(keys, escape.Quote(key.Text, 30))
		}
		if len(keys) == shown {
			break
		}
	}
	return strings.Join(keys, ", ")
}
