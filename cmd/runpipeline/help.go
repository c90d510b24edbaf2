package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const helpWidth = 100

// A stage is the flags of one part of the main job, which the help prints together.
type stage struct {
	title string
	flags *pflag.FlagSet
}

// commonFlags are those that the short help explains, with a text that fits on one line.
var commonFlags = map[string]string{
	"input":     "a file, a folder, a glob, or - for standard input; may be repeated",
	"text-key":  "the field or column that has the text (default: text)",
	"doc-per":   "in plain text, what one document is: file (default), line or paragraph",
	"where":     "keep a document only if this holds, as in 'year >= 2020'",
	"filter":    "apply quality filters: gopher-repetition,gopher-quality,c4,fineweb",
	"dedup":     "drop copies: exact or near",
	"tokenizer": "a language such as fr (default: en), or the path of a spaCy model",
	"cats-key":  "the field that has a document's categories",
	"ents-key":  "the field that has its entities",
	"holdout":   "write train/ and dev/, with this share, such as 0.1, in dev/",
	"output":    "the folder to write",
	"format":    "docbin (default), pack, jsonl or parquet",
	"config":    "take flags from a YAML file",
	"dry-run":   "show what the job would read and drop, and write nothing",
}

const jobExamples = `  # Every file under a folder, as DocBins for spaCy
  runpipeline --input corpus --output out

  # JSON Lines whose text and id are in other fields
  runpipeline --input 'dumps/**/*.jsonl.zst' --text-key post.body --id-key url --output out

  # A document for each line of a pipe, in German, with sentences
  cut -f2 saetze.tsv | runpipeline --input - --doc-per line --tokenizer de --sentences --output out

  # The English pages that pass FineWeb's filters, without near copies, as Parquet
  runpipeline --input crawl --classify lang=lid.176.bin --where 'lang == "en" and lang_score > 0.65' \
    --filter gopher-repetition,gopher-quality,c4,fineweb --dedup near --format parquet --output clean

  # Labelled records, as train/ and dev/ for spacy train
  runpipeline --input labelled.jsonl --cats-key label --ents-key spans --holdout 0.1 --output out

  # Packs, which take a quarter of the text's size, with a vector for each document
  runpipeline --input corpus --format pack --vectors glove.840B.300d.zip --output packed

  # Look first; then go on past bad records; then add next month's files
  runpipeline --input crawl --dry-run
  runpipeline --input crawl --on-error skip --output out
  runpipeline --input crawl --append --output out

  # An earlier folder's job, on other input
  runpipeline inspect out --config > job.yaml
  runpipeline --config job.yaml --input other --output again

  # From and to object stores, on Dataflow
  runpipeline --input 'gs://corpus/**/*.gz' --output gs://tokens/v1 --runner dataflow \
    --project my-project --region us-central1 --staging_location gs://tokens/staging
`

// addHelp gives the main job a help that fits on one screen, and --help-all. The other commands keep cobra's.
func addHelp(root *cobra.Command, stages []stage) {
	usual := root.HelpFunc()
	root.SetHelpFunc(func(command *cobra.Command, args []string) {
		if command != root {
			usual(command, args)
		} else if all, _ := root.Flags().GetBool("help-all"); all {
			_, _ = fmt.Fprint(root.OutOrStdout(), fullHelp(root, stages))
		} else {
			_, _ = fmt.Fprint(root.OutOrStdout(), shortHelp(root, stages))
		}
	})
	root.Flags().Bool("help-all", false, "explain every flag, with examples")
}

func helpHeading(root *cobra.Command) string {
	return root.Short + ".\n\nUsage: " + root.Use + "\n       runpipeline COMMAND ...\n"
}

// shortHelp explains the common flags of each stage, and names the others.
func shortHelp(root *cobra.Command, stages []stage) string {
	const titleWidth = 10
	var help strings.Builder
	help.WriteString(helpHeading(root) + "\n")
	for _, s := range stages {
		var lines, others []string
		s.flags.VisitAll(func(flag *pflag.Flag) {
			if usage, isCommon := commonFlags[flag.Name]; isCommon {
				placeholder, _ := pflag.UnquoteUsage(flag)
				lines = append(lines, fmt.Sprintf("%-18s %s", "--"+flag.Name+" "+placeholder, usage))
			} else if !flag.Hidden {
				others = append(others, "--"+flag.Name)
			}
		})
		writeTitled(&help, s.title, titleWidth, append(lines, wrap(others, helpWidth-titleWidth)...))
	}
	var commands []string
	for _, command := range listedCommands(root) {
		commands = append(commands, command.Name())
	}
	help.WriteString("\n")
	writeTitled(&help, "Commands", titleWidth, wrap(commands, helpWidth-titleWidth))
	return help.String() + "\n--help-all explains every flag, with examples. runpipeline COMMAND --help explains a command.\n"
}

// fullHelp explains every flag. The Python package learns the flags from it, by the two spaces before each and after its placeholder,
// and it knows a flag that can be repeated by the words of [repeatable].
func fullHelp(root *cobra.Command, stages []stage) string {
	var help strings.Builder
	fmt.Fprintf(&help, "%s\n%s\n", helpHeading(root), root.Long)
	for _, s := range stages {
		fmt.Fprintf(&help, "\n%s:\n", s.title)
		s.flags.VisitAll(func(flag *pflag.Flag) {
			const nameWidth = 29
			placeholder, usage := pflag.UnquoteUsage(flag)
			if !slices.Contains([]string{"", "0", "false", "[]"}, flag.DefValue) {
				usage += " (default " + flag.DefValue + ")"
			}
			if !flag.Hidden {
				writeTitled(&help, "  --"+flag.Name+" "+placeholder+" ", nameWidth, wrap(strings.Fields(usage), helpWidth-nameWidth))
			}
		})
	}
	fmt.Fprintf(&help, "\nExamples:\n%s\nCommands:\n", jobExamples)
	for _, command := range listedCommands(root) {
		fmt.Fprintf(&help, "  %-11s %s\n", command.Name(), command.Short)
	}
	return help.String()
}

func listedCommands(root *cobra.Command) []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(root.Commands()), func(c *cobra.Command) bool { return !c.IsAvailableCommand() })
}

// writeTitled writes lines at an indent, with a title before the first.
func writeTitled(help *strings.Builder, title string, indent int, lines []string) {
	for _, line := range lines {
		fmt.Fprintf(help, "%-*s %s\n", indent-1, title, line)
		title = ""
	}
}

func wrap(words []string, width int) (lines []string) {
	for _, word := range words {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
