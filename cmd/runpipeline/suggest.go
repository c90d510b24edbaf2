package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// explainFlagError adds the nearest flag to the error for one that does not exist.
func explainFlagError(command *cobra.Command, err error) error {
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	if !isUnknown {
		return err
	}
	// A mistyped command leaves its flags to the main job.
	if before := command.Flags().Args(); len(before) > 0 && !command.HasParent() {
		return noArguments(command, before)
	}
	typed := unknown.GetSpecifiedName()
	if letters := unknown.GetSpecifiedShortnames(); letters != "" { // there was only one dash
		typed, _, _ = strings.Cut(letters, "=")
	}
	if typed == "dry_run" {
		return errors.New("--dry_run is Beam's, and is not offline; use --dry-run")
	}
	return fmt.Errorf("%w%s", err, didYouMean("--", typed, flagNames(command.Flags())))
}

func flagNames(flags *pflag.FlagSet) (names []string) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Usage != "" && !flag.Hidden {
			names = append(names, flag.Name)
		}
	})
	return names
}

// otherNames has what people may call a flag or a command after using other tools.
var otherNames = map[string]string{"lang": "tokenizer", "language": "tokenizer", "jobs": "workers", "threads": "workers", "overwrite": "force", "grep": "search"}

// didYouMean returns the end of a message that offers the names nearest to a mistyped one, or "" if none is near.
func didYouMean(prefix, typed string, names []string) string {
	const mostOffered, longestName = 3, 100
	if typed = strings.ToLower(strings.TrimLeft(typed, "-")); len(typed) > longestName {
		return ""
	}
	var nearest []string
	least := 1 + min(len(typed)/4, 2) // the most edits that a slip may have
	for _, name := range names {
		distance := levenshtein.ComputeDistance(typed, name)
		isStart := strings.HasPrefix(name, typed) && len(typed) >= 2
		if isStart || otherNames[typed] == name {
			distance = min(distance, 1)
		}
		if distance < least {
			nearest, least = nil, distance
		}
		if distance == least && len(typed) > 1 {
			nearest = append(nearest, prefix+name)
		}
	}
	if len(nearest) == 0 {
		return ""
	}
	slices.SortStableFunc(nearest, func(a, b string) int { return len(a) - len(b) })
	return "; did you mean " + strings.Join(nearest[:min(len(nearest), mostOffered)], " or ") + "?"
}

func suggestCommand(parent *cobra.Command, typed string) string {
	var names []string
	for _, command := range listedCommands(parent) {
		names = append(names, command.Name())
	}
	return didYouMean("", typed, names)
}

// noArguments explains an argument of the main job, which takes none.
func noArguments(command *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case command.Flags().Changed("input"):
		return fmt.Errorf("%q has no flag before it; give --input once for each path, and put a glob in quotes", args[0])
	case suggestCommand(command, args[0]) != "":
		return fmt.Errorf("%q is not a command%s", args[0], suggestCommand(command, args[0]))
	default:
		return fmt.Errorf("%q is not a command; to run a job on it, put --input before it", args[0])
	}
}
