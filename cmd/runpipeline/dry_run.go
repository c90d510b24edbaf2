package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/assets"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/internal/funnel"
	"github.com/corpuspack/corpuspack/pipeline"
	"github.com/corpuspack/corpuspack/tokenizer"
)

const shownFiles, shownDocuments, shownTokens = 20, 3, 12

// triedRecords is how many are given to the steps that choose and clean.
const triedRecords = 1000

func dryRun(ctx context.Context, o pipeline.Options, watch bool) error {
	rules, err := assets.Rules(ctx, o.Tokenizer)
	if err != nil {
		return err
	}
	if o.Patterns != "" {
		if _, _, err := assets.Patterns(ctx, o.Patterns); err != nil {
			return err
		}
	}
	if watch {
		return previewWatch(ctx, o, rules)
	}
	plan, err := pipeline.Plan(ctx, o)
	if err != nil {
		return err
	}
	err = printPlan(ctx, plan, o, rules)
	if hasLabels := o.Input.HasCats() || o.Input.EntsKey != "" || o.Input.SpansKey != ""; plan != nil && (err != nil || !hasLabels) {
		if o.Output == unusedOutput {
			o.Output = ""
		}
		if command := pipeline.Suggest(ctx, plan, o); command != "" {
			fmt.Printf("\nThe input seems to need other flags. This command reads it, with any labels:\n  %s\n", printable(command))
		}
	}
	return err
}

// glance is how long a file has to stand still for a dry run, which does not wait for --settle.
const glance = 100 * time.Millisecond

// previewWatch shows the files that a watch would take first. Those that are still being written would wait, and are no fault.
func previewWatch(ctx context.Context, o pipeline.Options, rules *tokenizer.Rules) error {
	stored, err := dataset.ReadManifest(ctx, o.Output)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	o.Input.SplitSize, o.Input.Exclude = o.ShardSize, o.Output
	arrivals, err := input.NewArrivals(ctx, o.Inputs, o.Input, glance)
	if err != nil {
		return err
	}
	if _, _, err := arrivals.Next(ctx, stored, nil); err != nil {
		return err
	}
	time.Sleep(glance)
	plan, warnings, err := arrivals.Next(ctx, stored, nil)
	warn(warnings)
	if err == nil && plan != nil && stored != nil {
		plan, err = plan.Beyond(ctx, stored) // which numbers its splits as the job would
	}
	switch {
	case err != nil:
	case plan == nil && (stored == nil || len(warnings) > 0):
		_, err = fmt.Printf("Nothing to do yet: no file that %s lacks is ready.\n", printable(o.Output))
	default:
		err = printPlan(ctx, plan, o, rules)
	}
	if err != nil && arrivals.HasChanged(ctx) {
		warn([]string{"a file is still being written, so it would wait; look again later"})
		return nil
	}
	return err
}

// printPlan takes nil for an append that has nothing to add.
func printPlan(ctx context.Context, plan *input.Plan, o pipeline.Options, rules *tokenizer.Rules) error {
	if plan == nil {
		_, err := fmt.Print(describeNothingNew(o.Output))
		return err
	}
	warn(plan.Warnings)
	filesErr := printFiles(ctx, plan)
	fmt.Printf("\nPlan: %s, each to shards of at most %s of text, as %s under the rules %s\n", figure.Count(len(plan.Splits), "split"), figure.Size(o.ShardSize), o.Format, printable(o.Tokenizer))
	passes, steps := pipeline.Outline(o)
	if len(passes) > 0 {
		fmt.Printf("Passes: %s\n", strings.Join(passes, ", "))
	}
	fmt.Printf("Steps: %s\n", strings.Join(steps, ", "))
	if trial, err := pipeline.Try(ctx, plan, o, triedRecords); trial != nil {
		err = cmp.Or(printDocuments(ctx, rules, trial.FirstKept, o.Input), err)
		warnOfSkips(trial.FirstSkips)
		if err == nil {
			err = printFunnel(plan, trial)
		}
		return cmp.Or(err, filesErr)
	}
	docs, account, err := pipeline.First(ctx, plan, o, shownDocuments)
	err = cmp.Or(printDocuments(ctx, rules, docs, o.Input), err)
	warnOfSkips(account.Skips[:min(len(account.Skips), shownDocuments)])
	if len(docs) == 0 && plan.Splits[0].Number == 0 {
		err = cmp.Or(err, fmt.Errorf("%v: %w", plan, input.ErrNoDocuments))
	}
	return cmp.Or(err, filesErr)
}

// printFunnel fails if the trial shows that the job would.
func printFunnel(plan *input.Plan, trial *pipeline.Trial) error {
	f, l := funnel.New(trial.Order, trial.Kept, trial.Skipped, trial.Drops), listing{indent: "  "}
	l.addFunnel(f)
	which := "the first"
	if trial.IsWhole {
		which = "all"
	}
	_, err := fmt.Printf("\nTried on %s %s\n%s", which, figure.Count(f.Read, "record"), &l)
	switch isAppend := plan.Splits[0].Number > 0; {
	case trial.Kept > 0 || isAppend:
	case trial.IsWhole && f.Read == 0:
		return fmt.Errorf("%v: %w", plan, input.ErrNoDocuments)
	case trial.IsWhole:
		return errors.New("no document would be left, so the job would fail; try other settings")
	default:
		warn([]string{"none of these records is kept, and the job fails if no later one is"})
	}
	return err
}

// printFiles looks into every file, and lists the first. It returns the first fault that would fail the job.
func printFiles(ctx context.Context, plan *input.Plan) (fault error) {
	files, kinds, l := plan.Files(), map[string]int{}, listing{indent: "  "}
	var bytes int64
	for i, file := range files {
		kind, err := plan.Describe(ctx, file)
		if err != nil && !input.IsDataError(err) {
			return err
		} else if err != nil && !plan.Options.SkipErrors {
			fault = cmp.Or(fault, err)
		}
		kind = cmp.Or(kind, "cannot be read")
		kinds[kind]++
		bytes += file.Size
		if i < shownFiles {
			l.add(printable(file.Name), fmt.Sprintf("%s, %s", kind, figure.Size(file.Size)))
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		if len(files) > shownFiles {
			l.add("(in all)", fmt.Sprintf("%s: %s", kind, figure.Count(kinds[kind], "file")))
		}
	}
	fmt.Printf("Input: %s in %s\n%s", figure.Size(bytes), figure.Count(len(files), "file"), &l)
	return fault
}
