package resume

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
)

// The options that a job may change and still be the same job, in the cases that [compare] allows.
var (
	// toleranceOptions say which records are bad, and what happens to them.
	toleranceOptions = []string{layout.OnErrorOption, layout.InvalidOption, layout.MaxDocSizeOption}
	// perAppendOptions may differ in an append. The manifest keeps those of the folder's first job.
	perAppendOptions = []string{"codebook", "encoding"}
)

const formatOption = "format"

// A comparison says what kind of earlier job a new one is compared with.
type comparison int

const (
	finished   comparison = iota
	unfinished            // its inputs may have been repaired, and it may become more tolerant
	appending             // its inputs are others, and may need another tolerance
)

// A difference is the first way in which a job is not the one that made a manifest.
type difference struct {
	kind differenceKind
	text string
}

type differenceKind int

const (
	otherSettings differenceKind = iota
	otherInputs
	newInput // the job has the manifest's inputs, and then more
)

func differs(kind differenceKind, text string, args ...any) *difference {
	return &difference{kind, fmt.Sprintf(text, args...)}
}

// compare returns nil if a job is the one that made a manifest.
func compare(m *manifest.Manifest, job Job, how comparison) *difference {
	// The format is compared first, since other options come and go with it.
	if d := differenceIn("the option", formatOption, m.Options, job.Options); d != nil {
		return d
	}
	var free []string // the options that may differ
	if how == appending {
		free = slices.Concat(toleranceOptions, perAppendOptions)
	} else if how == unfinished || m.Skipped == 0 {
		free = loosened(m.Settings, job.Settings)
	}
	if how == finished && job.Options[layout.LabelsOption] == nil {
		free = append(free, layout.LabelsOption)
	}
	free = append(free, layout.FunnelOption) // it follows from other options, which are the ones to name
	if d := firstDifference("the option", m.Options, job.Options, free); d != nil {
		return d
	}
	// Only a finished job knows its codebook.
	if d := firstDifference("the fingerprint of the", m.Fingerprints, job.Fingerprints, []string{"codebook"}); d != nil || how == appending {
		return d
	}
	return compareInputs(m, job, how)
}

func compareInputs(m *manifest.Manifest, job Job, how comparison) *difference {
	for i, now := range job.Inputs {
		switch {
		case i == len(m.Inputs):
			return differs(newInput, "the input %s is new", now.Name)
		case m.Inputs[i].Name != now.Name:
			return differs(otherInputs, "input %d was %s, and is now %s", i+1, m.Inputs[i].Name, now.Name)
		case now.IsStream():
			return differs(otherInputs, "the input %s is a stream, which may hold anything now", now.Name)
		case how == finished && !isUnchanged(m.Inputs[i], now):
			return differs(otherInputs, "the input %s has changed", now.Name)
		}
	}
	if len(m.Inputs) > len(job.Inputs) {
		missing := m.Inputs[len(job.Inputs)].Name
		if how == finished {
			return differs(otherInputs, "it also has the input %s, which --append would keep", missing)
		}
		return differs(otherInputs, "the input %s is gone", missing)
	}
	return nil
}

func isUnchanged(a, b manifest.Input) bool { return a.Bytes == b.Bytes && a.Modified.Equal(b.Modified) }

// loosened returns the options in which a job is more tolerant than an earlier one, so that it takes or skips records that the earlier one refused.
func loosened(before, now manifest.Settings) (options []string) {
	for _, key := range []string{layout.OnErrorOption, layout.InvalidOption} {
		if before.Options[key] == nil && now.Options[key] != nil {
			options = append(options, key)
		}
	}
	if maxDocSize(now) > maxDocSize(before) {
		options = append(options, layout.MaxDocSizeOption)
	}
	return options
}

// admitsMore reports whether a job would take a record that an earlier one skipped. With a
// limit, skipping does so too, since later records take the place of the bad ones.
func admitsMore(before, now manifest.Settings) bool {
	hasLimit := before.Options[layout.LimitOption] != nil
	return slices.ContainsFunc(loosened(before, now), func(option string) bool { return option != layout.OnErrorOption || hasLimit })
}

func maxDocSize(s manifest.Settings) int64 {
	if size, err := strconv.ParseInt(layout.OptionText(s.Options, layout.MaxDocSizeOption), 10, 64); err == nil {
		return size
	}
	return layout.DefaultMaxDocSize
}

// firstDifference compares two maps of settings, except for the free keys.
func firstDifference[V any](what string, before, now map[string]V, free []string) *difference {
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(now)), slices.Sorted(maps.Keys(before))) {
		if d := differenceIn(what, key, before, now); d != nil && !slices.Contains(free, key) {
			return d
		}
	}
	return nil
}

// differenceIn compares the values of one key as JSON, which is the form that a manifest keeps.
func differenceIn[V any](what, key string, before, now map[string]V) *difference {
	if was, is := layout.OptionText(before, key), layout.OptionText(now, key); was != is {
		return differs(otherSettings, "%s %s was %s, and is now %s", what, key, was, is)
	}
	return nil
}

// formatOf describes the format that a job asks for. It is the zero value if the job names none.
func formatOf(s manifest.Settings) format.Info {
	name, _ := s.Options[formatOption].(string)
	return format.InfoOf(name)
}
