package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/flaglist"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/tokenizer"
)

// inheritFlags gives the flags that are not given the values that a finished folder was made with.
// Those that are paths have to be given again, since a manifest has only their names.
func inheritFlags(ctx context.Context, flags *pflag.FlagSet, folder string) error {
	m, err := dataset.ReadManifest(ctx, folder)
	if err != nil {
		return nil //nolint:nilerr // the job makes the folder, or says what is wrong with it
	}
	for name, value := range m.Options {
		text := flagText(value)
		isPath := namesFile(flags.Lookup(name), value)
		if isPath && !flags.Changed(name) && name != "codebook" {
			return fmt.Errorf("%s: the folder was made with --%s %s; give that again", folder, name, text)
		}
		forbidsAppend := name == "merge" || name == layout.LimitOption // the job refuses such a folder, and says why
		if flags.Lookup(name) != nil && !flags.Changed(name) && !isPath && !forbidsAppend {
			if err := flags.Set(name, text); err != nil {
				return fmt.Errorf("%s: its manifest has an option that this build does not take: %w", folder, err)
			}
		}
	}
	return nil
}

// flagText gives an option of a manifest as its flag takes it.
func flagText(value any) string {
	switch value := value.(type) {
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = fmt.Sprint(item)
		}
		return flaglist.Join(items)
	default:
		return fmt.Sprint(value)
	}
}

// takesPath reports whether there is such a flag, and its usage calls its value a FILE or a PATH.
func takesPath(flag *pflag.Flag) bool {
	return flag != nil && (strings.Contains(flag.Usage, "`FILE`") || strings.Contains(flag.Usage, "PATH`"))
}

// namesFile reports whether a flag with this value takes a path, of which a manifest has only the last name.
func namesFile(flag *pflag.Flag, value any) bool {
	return takesPath(flag) || flag != nil && flag.Name == "tokenizer" && !tokenizer.IsLanguage(flagText(value))
}

// likelyInputs returns the paths that a job was given, if they were in the current folder. A manifest has no more of them than that.
func likelyInputs(m *dataset.Manifest) (paths []string) {
	seen := map[string]bool{}
	for _, file := range m.Inputs {
		if first, _, _ := strings.Cut(file.Name, "/"); !seen[first] {
			seen[first], paths = true, append(paths, first)
		}
	}
	return paths
}

// readingOptionsOf returns options that give every document that the job read, with the same id and text.
// They pass over any fault, since each append to a folder may have had its own way with those.
func readingOptionsOf(m *dataset.Manifest) (o input.Options, _ error) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	addInputFlags(flags, &o)
	for name, value := range m.Options {
		if flags.Lookup(name) == nil {
			continue
		}
		if err := flags.Set(name, flagText(value)); err != nil {
			return o, err
		}
	}
	o.SkipErrors, o.ReplaceInvalid, o.Limit = true, true, 0
	o.MaxDocSize = max(o.MaxDocSize, input.DefaultMaxDocSize)
	return o, nil
}
