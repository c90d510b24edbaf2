package dataset

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/corpuspack/corpuspack/internal/layout"
)

// A comparison is what a job is compared with.
type comparison int

const (
	finished   comparison = iota
	unfinished            // its inputs may have been repaired, and it may become more tolerant
	appending             // its inputs are others, and may need another tolerance
)

const (
	notGiven = "not given"
	isNew    = " is new"
)

// difference says how a job would differ from the one that made the manifest, or returns "" if it would not.
func (m *Manifest) difference(job Job, how comparison) string {
	var free []string
	if how == appending {
		free = []string{layout.OnErrorOption, layout.InvalidOption, layout.MaxDocSizeOption, "codebook", "encoding"}
	} else if how == unfinished || m.Skipped == 0 {
		free = m.loosened(job.Settings)
	}
	if how == finished && job.Options[layout.LabelsOption] == nil {
		free = append(free, layout.LabelsOption)
	}
	if difference := firstDifference("the option", m.Options, job.Options, free); difference != "" {
		return difference
	}
	// Only a finished job knows its codebook.
	if difference := firstDifference("the fingerprint of the", m.Fingerprints, job.Fingerprints, []string{"codebook"}); difference != "" || how == appending {
		return difference
	}
	for i, now := range job.Inputs {
		switch {
		case i == len(m.Inputs):
			return "the input " + now.Name + isNew
		case m.Inputs[i].Name != now.Name:
			return fmt.Sprintf("input %d was %s, and is now %s", i+1, m.Inputs[i].Name, now.Name)
		case now.isStream():
			return fmt.Sprintf("the input %s is a stream, which may hold anything now", now.Name)
		case how == finished && !m.Inputs[i].isSame(now):
			return fmt.Sprintf("the input %s has changed", now.Name)
		}
	}
	if len(m.Inputs) > len(job.Inputs) {
		missing := m.Inputs[len(job.Inputs)].Name
		if how == finished {
			return fmt.Sprintf("it also has the input %s, which --append would keep", missing)
		}
		return fmt.Sprintf("the input %s is gone", missing)
	}
	return ""
}

func (i Input) isSame(other Input) bool {
	return i.Bytes == other.Bytes && i.Modified.Equal(other.Modified)
}

// loosened returns the options under which a job would take or skip what this one refused.
func (s Settings) loosened(now Settings) (options []string) {
	for _, key := range []string{layout.OnErrorOption, layout.InvalidOption} {
		if s.Options[key] == nil && now.Options[key] != nil {
			options = append(options, key)
		}
	}
	if now.maxDocSize() > s.maxDocSize() {
		options = append(options, layout.MaxDocSizeOption)
	}
	return options
}

// admitsLess reports whether a job would take a record that this one skipped. With a
// limit, skipping does so too, since later records take the place of the bad ones.
func (s Settings) admitsLess(now Settings) bool {
	hasLimit := s.Options[layout.LimitOption] != nil
	return slices.ContainsFunc(s.loosened(now), func(option string) bool { return option != layout.OnErrorOption || hasLimit })
}

func (s Settings) maxDocSize() int64 {
	if size, err := strconv.ParseInt(valueOf(s.Options, layout.MaxDocSizeOption), 10, 64); err == nil {
		return size
	}
	return layout.DefaultMaxDocSize
}

// firstDifference compares values as JSON, which is the form that a manifest keeps.
func firstDifference[V any](what string, before, now map[string]V, free []string) string {
	for _, key := range append(slices.Sorted(maps.Keys(now)), slices.Sorted(maps.Keys(before))...) {
		was, is := valueOf(before, key), valueOf(now, key)
		if was != is && !slices.Contains(free, key) {
			return fmt.Sprintf("%s %s was %s, and is now %s", what, key, was, is)
		}
	}
	return ""
}

func valueOf[V any](settings map[string]V, key string) string {
	value, given := settings[key]
	if !given {
		return notGiven
	}
	encoded, _ := json.Marshal(value) // a manifest holds it
	return string(encoded)
}
