//go:build oracle

package match_test

import (
	"slices"
	"testing"

	"github.com/corpuspack/corpuspack/internal/match"
	"github.com/corpuspack/corpuspack/internal/testing/oracle"
)

func TestOracleRandomPatterns(t *testing.T) {
	var cases []struct {
		Pattern  string
		Outcomes []struct {
			Text  string
			Match bool
			All   []match.Span
		}
	}
	oracle.Ask(t, &cases, "patterns.py", "4000")
	if len(cases) < 3000 {
		t.Fatalf("Python compiled only %d patterns", len(cases))
	}
	failures := 0
	for _, c := range cases {
		m := mustCompile(t, c.Pattern)
		for _, want := range c.Outcomes {
			first, found := m.Search(want.Text)
			all := m.AppendAll(nil, want.Text)
			if m.Match(want.Text) != want.Match || !slices.Equal(all, want.All) || found != (len(all) > 0) || found && first != all[0] {
				t.Errorf("%q on %q: match %v, search %v, all %v; want %+v", c.Pattern, want.Text, m.Match(want.Text), first, all, want)
				if failures++; failures == 10 {
					t.FailNow()
				}
				break
			}
		}
	}
}
