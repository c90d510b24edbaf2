package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/internal/funnel"
	"github.com/corpuspack/corpuspack/pipeline"
)

func describeSkips(l dataset.Losses) string {
	records, files := figure.Count(l.Skipped-l.BrokenFiles, "bad record"), "the rest of "+figure.Count(l.BrokenFiles, "broken file")
	switch l.BrokenFiles {
	case 0:
		return records
	case l.Skipped:
		return files
	default:
		return records + ", and " + files
	}
}

func (l *listing) addLosses(m *dataset.Manifest) {
	if m.Skipped > 0 {
		l.add("skipped", describeSkips(m.Losses))
	}
	if len(m.Drops) > 0 {
		l.addFunnel(funnel.Of(m))
	}
	if m.Replaced > 0 {
		l.add("replaced", figure.Count(m.Replaced, "bad character"))
	}
	if m.PassedOver > 0 {
		l.add("passed over", figure.Count(m.PassedOver, "file"))
	}
}

func (l *listing) addFunnel(f funnel.Funnel) {
	if !f.HasOnlyDrops {
		l.add("funnel", f.Counts())
	}
	for _, stage := range f.Stages {
		if stage.Dropped > 0 {
			l.add(fmt.Sprintf("dropped by %.40s", stage.Step), stage.Why())
		}
	}
}

// newLosses leaves out those that a folder had before an append. It names a first one only if that is new.
func newLosses(result *pipeline.Result) dataset.Losses {
	l := result.Manifest.Losses
	if old := result.Earlier; old != nil {
		l.Skipped, l.BrokenFiles, l.Replaced, l.PassedOver = l.Skipped-old.Skipped, l.BrokenFiles-old.BrokenFiles, l.Replaced-old.Replaced, l.PassedOver-old.PassedOver
		l.FirstSkip, l.FirstPassedOver = strings.TrimPrefix(l.FirstSkip, old.FirstSkip), strings.TrimPrefix(l.FirstPassedOver, old.FirstPassedOver)
	}
	return l
}

func describeFirst(first string) string {
	if first == "" {
		return ""
	}
	return "; the first is " + first
}

// lossWarnings takes the path of the list of skips, if there is one.
func lossWarnings(l dataset.Losses, list string) (warnings []string) {
	if l.Skipped > 0 && list != "" {
		warnings = append(warnings, fmt.Sprintf("skipped %s, as %s lists%s", describeSkips(l), list, describeFirst(l.FirstSkip)))
	}
	if l.Replaced > 0 {
		warnings = append(warnings, fmt.Sprintf("replaced %s with U+FFFD", figure.Count(l.Replaced, "bad character")))
	}
	if l.PassedOver > 0 {
		warnings = append(warnings, fmt.Sprintf("passed over %s as binary, hidden, a link or left over by Spark or Hadoop%s", figure.Count(l.PassedOver, "file"), describeFirst(l.FirstPassedOver)))
	}
	return warnings
}

func warnOfSkips(skips []document.Skip) {
	for _, skip := range skips {
		if skip.RestOfFile {
			say(os.Stderr, "warning: skipped the rest of %v", skip)
		} else {
			say(os.Stderr, "warning: skipped %v", skip)
		}
	}
}
