package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const releasedFlags = "../../released/flags.txt"

var record = flag.Bool("record", false, "add new commands and flags to "+releasedFlags)

// describeCommandLine has a line for each thing that a script could rely on.
func describeCommandLine() (lines []string) {
	root := newRootCommand()
	root.InitDefaultVersionFlag()
	var addCommands func(*cobra.Command)
	addCommands = func(command *cobra.Command) {
		lines = append(lines, command.CommandPath())
		for _, inner := range command.Commands() {
			addCommands(inner)
		}
	}
	addCommands(root)
	eachFlag(root, func(command *cobra.Command, f *pflag.Flag) {
		name := command.CommandPath() + " --" + f.Name
		if f.NoOptDefVal != "" {
			lines = append(lines, fmt.Sprintf("%s, by default %q", name, f.DefValue))
		} else {
			lines = append(lines, fmt.Sprintf("%s VALUE, by default %q", name, f.DefValue))
		}
		if f.Shorthand != "" {
			lines = append(lines, name+" is -"+f.Shorthand)
		}
		for _, word := range wordsOf(f) {
			lines = append(lines, name+" takes "+word)
		}
	})
	slices.Sort(lines)
	return lines
}

func TestReleasedCommandsAndFlagsAreKept(t *testing.T) {
	file, err := os.ReadFile(releasedFlags)
	if err != nil {
		t.Fatal(err)
	}
	released := strings.FieldsFunc(string(file), func(r rune) bool { return r == '\n' || r == '\r' })
	present := describeCommandLine()
	for _, line := range released {
		if !slices.Contains(present, line) {
			t.Errorf("this was released, and is gone or has changed: %s", line)
		}
	}
	if *record && !t.Failed() {
		if err := os.WriteFile(releasedFlags, []byte(strings.Join(present, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range present {
		if !slices.Contains(released, line) {
			t.Errorf("this is new; record it with .ci/promises --record: %s", line)
		}
	}
}

// The words that are recorded and completed have to be ones that the flags take.
func TestFlagsTakeTheirWords(t *testing.T) {
	for name, words := range flagWords {
		args := []string{"--input", "../../testdata/labelled.jsonl", "--ents-key", "spans", "--vectors", "../../testdata/vectors.txt", "--dry-run"}
		if name == "language" {
			args = []string{"vocab", "../../testdata/golden/v1"}
		} else if name == "environment_type" || name == "runner" {
			continue // the cluster tests run these
		}
		for _, word := range append(slices.Clone(words), "nonsense") {
			command := exec.CommandContext(t.Context(), "runpipeline", append(slices.Clone(args), "--"+name, word)...)
			output, _ := command.CombinedOutput()
			if refused := command.ProcessState.ExitCode() == exitUsage; refused != (word == "nonsense") {
				t.Errorf("--%s %s gives %v: %.300s", name, word, command.ProcessState, output)
			}
		}
	}
}
