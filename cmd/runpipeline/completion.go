package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/lang"
	"github.com/corpuspack/corpuspack/pipeline"
)

// flagWords has the words of the flags that are checked elsewhere than in a [choice].
var flagWords = map[string][]string{
	"input-format":     {"auto", "text", "jsonl", "labelled", "json", "csv", "parquet", "arrow", "wet", "wiki", "conllu", "iob", "docbin", "pack"},
	"doc-per":          {"file", "line", "paragraph"},
	"quote-escape":     {"backslash", "double"},
	"invalid":          {"fail", "replace"},
	"on-error":         {"fail", "skip"},
	"dedup":            {"exact", "near"},
	"align":            {"strict", "contract", "expand"},
	"vectors-fallback": {"lower"},
	"format":           format.Names(),
	"runner":           {pipeline.Direct, pipeline.Prism, pipeline.Flink, pipeline.Dataflow},
	"language":         lang.Codes(),
	"environment_type": {"DOCKER", "PROCESS", "EXTERNAL", "LOOPBACK"},
}

// wordsOf returns nil unless the flag takes one of a few words.
func wordsOf(flag *pflag.Flag) []string {
	if c, isChoice := flag.Value.(*choice); isChoice {
		return c.choices
	}
	return flagWords[flag.Name]
}

// addCompletion adds the command that prints scripts for shells, and has it offer files only where a path fits.
func addCompletion(root *cobra.Command) {
	eachFlag(root, func(command *cobra.Command, flag *pflag.Flag) {
		complete := cobra.FixedCompletions(wordsOf(flag), cobra.ShellCompDirectiveNoFileComp)
		switch placeholder, _ := pflag.UnquoteUsage(flag); placeholder {
		case "PATH", "FILE", "DIR", "NAME=PATH":
			return
		case "RULES":
			complete = completeRules
		}
		_ = command.RegisterFlagCompletionFunc(flag.Name, complete) // it fails only for a flag that is missing or has one
	})
	root.InitDefaultCompletionCmd()
	// Left to itself, it would print its help as the script of a shell that it does not know.
	completion, _, _ := root.Find([]string{"completion"})
	completion.Args = nil
	completion.RunE = func(*cobra.Command, []string) error {
		return errors.New("choose a shell: bash, zsh, fish or powershell")
	}
}

// completeRules offers the built-in languages, and where none fits, files.
func completeRules(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	languages := slices.DeleteFunc(lang.Tokenized(), func(code string) bool { return !strings.HasPrefix(code, typed) })
	return languages, cobra.ShellCompDirectiveDefault
}

func eachFlag(command *cobra.Command, visit func(*cobra.Command, *pflag.Flag)) {
	command.Flags().VisitAll(func(flag *pflag.Flag) { visit(command, flag) })
	for _, inner := range command.Commands() {
		eachFlag(inner, visit)
	}
}

// unquoteForCompletion takes out the backquotes that mark a placeholder for the help, which shells would show.
func unquoteForCompletion(command *cobra.Command) {
	if command.Name() == cobra.ShellCompRequestCmd {
		eachFlag(command.Root(), func(_ *cobra.Command, flag *pflag.Flag) { _, flag.Usage = pflag.UnquoteUsage(flag) })
	}
}
