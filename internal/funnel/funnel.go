// Package funnel tells how many documents each step of a job has dropped, and how many it has left.
package funnel

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/internal/layout"
)

// A Funnel accounts for every record that was read.
type Funnel struct {
	Read, Skipped int64
	Stages        []Stage // in the order of the steps
	// HasOnlyDrops means that Read and Left are not known. Either documents were cut, and only the
	// pieces are counted, or the folder is one side of a held-out set, and the other has some of those that are left.
	HasOnlyDrops bool
}

// A Stage is what one step has done.
type Stage struct {
	Step          string
	Dropped, Left int64
	Reasons       []Reason // the commonest first
}

// A Reason counts the documents that one rule has dropped.
type Reason struct {
	Name  string
	Count int64
}

// New returns the funnel for some counts. order has the names of the built-in steps. Any other steps that have dropped
// documents come before those, sorted by name.
func New(order []string, kept, skipped int64, drops document.DropCounts) Funnel {
	f := Funnel{Read: kept + skipped + drops.Total(), Skipped: skipped}
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(drops)), func(step string) bool { return slices.Contains(order, step) })
	left := f.Unskipped()
	for _, step := range append(others, order...) {
		stage := Stage{Step: step}
		for name, count := range drops[step] {
			stage.Reasons = append(stage.Reasons, Reason{name, count})
			stage.Dropped += count
		}
		slices.SortFunc(stage.Reasons, func(a, b Reason) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Name, b.Name)) })
		left -= stage.Dropped
		stage.Left = left
		f.Stages = append(f.Stages, stage)
	}
	return f
}

// Of returns the funnel of a folder.
func Of(m *manifest.Manifest) Funnel {
	var order []string
	if steps, _ := m.Options[layout.FunnelOption].(string); steps != "" {
		order = strings.Split(steps, ",")
	}
	f := New(order, m.Documents, m.Skipped, m.Drops)
	f.HasOnlyDrops = m.Options["max-tokens"] != nil || m.Options[layout.PartOption] != nil
	return f
}

// Unskipped counts the records that were not skipped.
func (f Funnel) Unskipped() int64 { return f.Read - f.Skipped }

// Counts returns a text such as "100 read, 98 after skips, 40 after where".
func (f Funnel) Counts() string {
	counts := []string{figure.Number(f.Read) + " read"}
	if f.Skipped > 0 {
		counts = append(counts, figure.Number(f.Unskipped())+" after skips")
	}
	for _, stage := range f.Stages {
		counts = append(counts, fmt.Sprintf("%s after %.40s", figure.Number(stage.Left), stage.Step))
	}
	return strings.Join(counts, ", ")
}

// String gives the counts and the reasons on one line.
func (f Funnel) String() string {
	parts := []string{f.Counts()}
	for _, stage := range f.Stages {
		if stage.Dropped > 0 {
			parts = append(parts, fmt.Sprintf("dropped by %.40s: %s", stage.Step, stage.Why()))
		}
	}
	return strings.Join(parts, "; ")
}

// Why lists the reasons, as in "too_long (3), too_short (1)".
func (s Stage) Why() string {
	const most = 16
	var reasons []string
	for _, reason := range s.Reasons[:min(len(s.Reasons), most)] {
		reasons = append(reasons, fmt.Sprintf("%.40s (%s)", reason.Name, figure.Number(reason.Count)))
	}
	if len(s.Reasons) > most {
		reasons = append(reasons, fmt.Sprintf("and %s more", figure.Number(len(s.Reasons)-most)))
	}
	return strings.Join(reasons, ", ")
}
