package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// derivedOptions are in a manifest though no flag sets them, since they follow from the others and the input.
var derivedOptions = []string{"language", layout.FunnelOption, layout.LabelColumnsOption}

// printConfig prints a folder's job as a file for --config. It leaves out the flags that had their defaults.
func printConfig(ctx context.Context, folder string, m *dataset.Manifest, flags *pflag.FlagSet) error {
	switch {
	case m == nil || m.Options[layout.CommandOption] != nil:
		return fmt.Errorf("%s: this is not the output folder of a job, so it has no flags; name a folder that --output has written", folder)
	case m.Options[layout.PartOption] != nil:
		return fmt.Errorf("%s: this is one part of a job's output; name the folder above it", folder)
	}
	options := maps.Clone(m.Options)
	if options["codebook"] == "counted" {
		delete(options, "codebook")
	} else if options["codebook"] != nil && m.Parts != nil {
		options["codebook"] = dataset.CodebookPath(storage.Join(folder, dataset.Train))
	} else if options["codebook"] != nil {
		options["codebook"] = dataset.CodebookPath(folder)
	}
	config := &yaml.Node{Kind: yaml.MappingNode, HeadComment: "Run this job with: runpipeline --config FILE --input PATH --output DIR"}
	if inputs := inputsFromHere(ctx, m); inputs != nil {
		options["input"], config.HeadComment = inputs, "Run this job with: runpipeline --config FILE --output DIR"
	}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if flags.Lookup(name) == nil && !slices.Contains(derivedOptions, name) {
			return fmt.Errorf("%s: its job had the option %q, which is no flag of this build; run the program that made it", folder, name)
		}
	}
	flags.VisitAll(func(flag *pflag.Flag) {
		if value := configValue(flag, options[flag.Name]); value != nil {
			config.Content = append(config.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: flag.Name}, value)
		}
	})
	encoder := yaml.NewEncoder(os.Stdout)
	encoder.SetIndent(2)
	return encoder.Encode(config)
}

// configValue returns nil for an option that is not set, or has its default.
func configValue(flag *pflag.Flag, option any) *yaml.Node {
	if size, isNumber := option.(float64); isNumber && flag.Value.Type() == "SIZE" {
		if short, parsed := new(byteSize(size)).String(), new(byteSize); parsed.Set(short) == nil && float64(*parsed) == size {
			option = short
		}
	}
	if option == nil || flagText(option) == flag.DefValue {
		return nil
	}
	if flag.Name == "filter-config" { // it is YAML already
		var parsed yaml.Node
		if yaml.Unmarshal([]byte(flagText(option)), &parsed) == nil && len(parsed.Content) == 1 {
			parsed.Content[0].Style = 0
			return parsed.Content[0]
		}
	}
	node := textNode(option)
	if list, isList := option.([]any); isList {
		node = &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, item := range list {
			node.Content = append(node.Content, textNode(item))
		}
	}
	if namesFile(flag, option) && flag.Name != "input" && flag.Name != "codebook" {
		node.LineComment = "the folder has only the name; correct the path if need be"
	}
	return node
}

func textNode(value any) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: flagText(value)}
	if printable(node.Value) != node.Value || node.ShortTag() == "!!null" {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// inputsFromHere returns paths that give the very files of the manifest from the working folder, or nil if there are none.
// A manifest has no paths, so that it does not depend on where the corpus is kept.
func inputsFromHere(ctx context.Context, m *dataset.Manifest) (inputs []any) {
	if slices.ContainsFunc(m.Inputs, dataset.Input.IsStream) {
		return nil
	}
	paths := likelyInputs(m)
	format, _ := m.Options["input-format"].(string)
	plan, err := input.NewPlan(ctx, paths, input.Options{Format: input.Format(format)})
	isSame := func(a, b dataset.Input) bool { return a.Name == b.Name && a.Bytes == b.Bytes }
	if err != nil || !slices.EqualFunc(plan.Inputs(), m.Inputs, isSame) {
		return nil
	}
	for _, path := range paths {
		inputs = append(inputs, path)
	}
	return inputs
}
